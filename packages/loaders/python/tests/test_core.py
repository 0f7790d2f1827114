import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from supplied.core import diffs, paths


class InProject(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        self.root = Path(folder.name).resolve()
        for name in (".env", "docs/Guide.md", "a/notes.txt", "a/twin.py", "docs/twin.py", ".git/Guide.md"):
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).touch()
        os.chdir(self.root)


class PathsTest(InProject):
    def test_a_unique_near_match_is_accepted(self):
        for raw, found in {
            "env": ".env",
            "DOCS/guide.MD": "docs/Guide.md",
            "Guide.md": "docs/Guide.md",
        }.items():
            self.assertTrue(paths.resolve_repo_path(raw).samefile(self.root / found))

    def test_none_or_several_are_refused(self):
        for raw, message in {
            "twin.py": "a/twin.py, docs/twin.py",
            "b/notes.txt": "no file",
            "a": "not a file",
        }.items():
            with self.assertRaisesRegex(FileNotFoundError, message):
                paths.resolve_repo_path(raw)

    def test_kind_picks_folders_or_either(self):
        self.assertEqual(paths.resolve_repo_path(".", kind="directory"), self.root)
        self.assertEqual(paths.resolve_repo_path("docs", kind="any"), self.root / "docs")
        self.assertEqual(paths.resolve_repo_path("env", kind="any"), self.root / ".env")
        with self.assertRaises(FileNotFoundError):
            paths.resolve_repo_path("env", kind="directory")

    def test_a_path_that_need_not_exist_is_never_another_file(self):
        for raw in ("b/notes.txt", "notes.txt", "env"):
            self.assertEqual(paths.resolve_repo_path(raw, must_exist=False), self.root / raw)

    def test_paths_are_shown_relative_when_inside(self):
        self.assertEqual(paths.get_display_path(self.root / "a" / "notes.txt"), "a/notes.txt")
        self.assertEqual(paths.get_display_path(self.root.parent), self.root.parent.as_posix())

    def test_the_data_folder_is_made_under_the_state_folder(self):
        with mock.patch.dict(os.environ, TOOLSPAN_HOME=str(self.root / "state")):
            self.assertTrue(paths.get_data_dir().is_dir())
            self.assertEqual(paths.get_data_dir().parent, self.root / "state")


class DiffsTest(InProject):
    def test_a_diff_is_unified(self):
        diff = "--- a/x.txt\n+++ b/x.txt\n@@ -2 +2 @@\n-b\n+c\n\\ No newline at end of file\n"
        self.assertEqual(
            diffs.build_unified_diff("a\nb\n", "a\nc", self.root / "x.txt", context_lines=0),
            {"path": "x.txt", "diff": diff, "diff_truncated": False, "has_changes": True},
        )
        self.assertFalse(diffs.build_unified_diff("a", "a", "x.txt")["has_changes"])

    def test_a_long_diff_is_cut(self):
        result = diffs.build_unified_diff("", "line\n" * 10_000, "x.txt")
        self.assertEqual((len(result["diff"]), result["diff_truncated"]), (diffs.MAX_DIFF_CHARS, True))

    def test_line_endings(self):
        self.assertEqual([diffs.detect_line_ending(text) for text in ("", "a\r\nb\r\nc\n")], ["\n", "\r\n"])
        self.assertEqual(diffs.normalize_line_endings("a\nb\r\nc\r", "\r\n"), "a\r\nb\r\nc\r\n")
