import pytest
from pathspec import PathSpec

from zeref import InputError
from zeref.project import scope

POSTGRES, MYSQL = "Orders are stored in PostgreSQL", "Orders are stored in MySQL"


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        ([], "a.py", True),
        (["src/**"], "src/new/a.py", True),
        (["src/**"], "tools/src/a.py", False),
        (["*.{ts,tsx}"], "web/a.tsx", True),
        (["src/db.py"], "src/db.pyi", False),
        (["src/**", "!src/gen/**"], "src/gen/a.py", False),
        (["!tests/"], "src/a.py", True),
        (["gen/"], "web/gen/a.ts", True),
    ],
)
def test_a_scope_is_read_as_gitignore_reads_it(globs, path, expected):
    assert scope.matches(globs, path) is expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["shop/**"], ["legacy/**"], False),
        (["shop/**"], ["shop/api/**"], True),
        (["**/*.go"], ["**/*.py"], False),
        (["*.test.ts"], ["src/**/*.ts"], True),
        (["shop/**"], ["*.py"], True),
        (["shop/**"], [], True),
        (["{shop,web}/**"], ["web/**"], True),
    ],
)
def test_scopes_are_apart_only_where_the_globs_show_it(first, second, expected):
    assert scope.can_overlap(first, second) is scope.can_overlap(second, first) is expected


def test_two_packages_may_decide_differently(memory):
    memory.remember(POSTGRES, applies_to=["shop/**"])
    assert memory.remember(MYSQL, applies_to=["./legacy/**"], compare=True).claim.applies_to == ("/legacy/**",)
    assert memory.remember("Orders are stored in SQLite", applies_to=["shop/api/**"]).outcome == "conflict"


def test_a_repeat_is_a_duplicate_only_if_no_file_would_lose_it(memory):
    memory.remember(POSTGRES, applies_to=["shop/**"])
    assert memory.remember(POSTGRES, applies_to=["shop/api/**"]).outcome == "duplicate"
    assert memory.remember(POSTGRES, applies_to=["legacy/**"]).outcome == "stored"
    assert memory.remember(POSTGRES).outcome == "stored"


def test_a_merge_keeps_two_scopes_apart(project):
    other = project.clone("other")
    project.memory.remember_many({"text": text, "applies_to": "shop/**"} for text in (POSTGRES, "Logs go to Loki"))
    other.memory.remember_many({"text": text, "applies_to": "legacy/**"} for text in (MYSQL, "Logs go to Loki"))
    project.pull(other)
    assert len(project.texts()) == 4 and not project.memory.conflicts() and not project.memory.close_pairs()


@pytest.mark.parametrize("glob", ["../other/**", "!", "# a comment"])
def test_a_glob_that_cannot_work_is_refused(memory, glob):
    with pytest.raises(InputError, match="applies_to"):
        memory.remember(POSTGRES, applies_to=[glob])


@pytest.mark.parametrize("glob", ["src/**", ".github/**", "packages/@acme/ui-kit/**", "docs/v1.2/**", "größe/**"])
def test_a_whole_folder_is_read_as_the_library_reads_it(glob):
    folder, library = glob.removesuffix("/**"), PathSpec.from_lines("gitignore", [glob])
    paths = [folder, f"{folder}/a", f"{folder}/a/b.py", f"{folder}x/a", f"x/{folder}/a", glob.replace(".", "x")]
    assert [scope.matches([glob], path) for path in paths] == [library.match_file(path) for path in paths]
