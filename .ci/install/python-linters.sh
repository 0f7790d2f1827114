# ruff and mypy, in an environment of their own.
[ -x "$CI_TOOLS/linters/bin/pip" ] || python3 -m venv "$CI_TOOLS/linters"
"$CI_TOOLS/linters/bin/pip" install -q ruff==0.17.8 mypy==2.5.0
ruff() { "$CI_TOOLS/linters/bin/ruff" "$@"; }
mypy() { "$CI_TOOLS/linters/bin/mypy" "$@"; }
