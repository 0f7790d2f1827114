# actionlint checks the workflows, and has shellcheck check their scripts.
conda_env actionlint actionlint shellcheck
actionlint() { "$CI_TOOLS/actionlint/bin/actionlint" -shellcheck "$CI_TOOLS/actionlint/bin/shellcheck" "$@"; }
