# The unit tests run a second time, on Node 24.
conda_env node24 'nodejs=24'
with_node_24() { PATH=$CI_TOOLS/node24/bin:$PATH "$@"; }
