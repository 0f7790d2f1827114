import inspect
import unittest

from toolspan_host.schema.docstring import parse_docstring

STYLES = {
    "Google": """Find a parcel.

        Args:
            depot (str): Where to look,
                as in: LDS.
            *tags: Labels.

        Returns:
            The parcel.
        """,
    "Google, level with its titles": """Find a parcel.
        Parameters:
        - depot (str): Where to look, as in: LDS.
        - tags: Labels.
        Returns: The parcel.
        """,
    "NumPy": """Find a parcel.

        Parameters
        ----------
        depot : str, optional
            Where to look,
            as in: LDS.
        *tags
            Labels.

        Returns
        -------
        dict
            The parcel.
        """,
    "Sphinx": """Find a parcel.

        :param depot: Where to look,
            as in: LDS.
        :type depot: str
        :param tags: Labels.
        :returns: The parcel.
        :rtype: dict
        """,
}


class DocstringTest(unittest.TestCase):
    def test_every_style_reads_the_same(self):
        for style, source in STYLES.items():
            with self.subTest(style):
                read = parse_docstring(inspect.cleandoc(source))
                self.assertEqual((read.text, read.returns), ("Find a parcel.", "The parcel."))
                self.assertEqual(read.hints, {"depot": "Where to look, as in: LDS.", "tags": "Labels."})
                self.assertEqual(read.types, {"depot": "str"})

    def test_other_sections_and_prose_stay_in_the_description(self):
        source = "Do it.\n\nArgs: whatever you like\n\nRaises:\n    KeyError: If not.\n@someone wrote this"
        self.assertEqual(parse_docstring(source, {"mutates"}).text, source)

    def test_tags_are_taken_out(self):
        read = parse_docstring("Do it.\n\n@mutates @idempotent", {"mutates", "idempotent"})
        self.assertEqual((read.text, read.tags), ("Do it.", ["mutates", "idempotent"]))
