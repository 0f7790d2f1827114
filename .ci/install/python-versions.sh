# The oldest Python that the host supports and the newest there is, each without Pydantic and with it.
conda_env python-oldest python=3.9
conda_env python-newest python
for name in python-oldest python-newest; do
  [ -x "$CI_TOOLS/$name-pydantic/bin/python" ] || "$CI_TOOLS/$name/bin/python" -m venv --clear "$CI_TOOLS/$name-pydantic"
  "$CI_TOOLS/$name-pydantic/bin/python" -m pip install -q --disable-pip-version-check 'pydantic>=2,<3'
done
# Only there, since the newest Python may be ahead of pandas' wheels.
"$CI_TOOLS/python-oldest-pydantic/bin/python" -m pip install -q --disable-pip-version-check 'pandas>=2,<3'
export TOOLSPAN_TEST_PYTHONS=$CI_TOOLS
