import inspect
import random
import re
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
    "Google, in Markdown": """Find a parcel.

        **Args:**
            - **depot** (str): Where to look,
                as in: LDS.
            - `tags`: Labels.

        **Returns:** The parcel.
        """,
    "NumPy, then Sphinx": """Find a parcel.

        Parameters
        ----------
        depot : str
            Where to look, as in: LDS.

        @param tags Labels.
        :return: The parcel.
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

    def test_loose_entries_keep_their_words(self):
        for source, hints, text in [
            ("Args:\n  x, y: A place,\n  in metres.", dict.fromkeys("xy", "A place, in metres."), ""),
            ("Args:\nx: One.\nRaises: KeyError", {"x": "One."}, "Raises: KeyError"),
            ("Args:\n  x: One.\n  returns: Daily ones.", {"x": "One.", "returns": "Daily ones."}, ""),
            (
                "Parameters\n---\nx : the first one\n\nUse with care.",
                {"x": "the first one"},
                "Use with care.",
            ),
            (":param x (int): One.\n:keyword:`if` is a word.", {"x": "One."}, ":keyword:`if` is a word."),
        ]:
            with self.subTest(source):
                read = parse_docstring(source)
                self.assertEqual((read.hints, read.text), (hints, text))

    def test_no_mix_of_styles_loses_a_description(self):
        chance = random.Random(1)
        lines = ["Args:", "Returns:", "Raises:", "Parameters\n---", "Returns\n---", "", "x : int", "None"]
        lines += ["x: ? ?.", "y (str): ? ?.", "- z - ? ?.", ":param x: ? ?.", ":returns: ? ?.", "? ?."]
        for _ in range(2000):
            source = "\n".join(" " * chance.choice((0, 0, 2, 4)) + chance.choice(lines) for _ in range(8))
            source = re.sub(r"\?", lambda mark: f"w{mark.start()}w", source)
            kept = str(vars(parse_docstring(source)))
            self.assertEqual([word for word in re.findall(r"w\d+w", source) if word not in kept], [], source)

    def test_tags_are_taken_out(self):
        read = parse_docstring("Do it.\n\n@mutates @idempotent", {"mutates", "idempotent"})
        self.assertEqual((read.text, read.tags), ("Do it.", ["mutates", "idempotent"]))
