# Temporal's command, for its dev server.
conda_env temporal temporalio-cli
export TOOLSPAN_TEST_TEMPORAL=$CI_TOOLS/temporal/bin/temporal
# Its test of TLS makes certificates.
apt_install openssl openssl
