# llama.cpp's own server, and a lasting folder for the small model that the tests download and convert.
conda_env llama 'llama.cpp=*=cpu*'
export TOOLSPAN_LLAMA_SERVER=$CI_TOOLS/llama/bin/llama-server
export TOOLSPAN_TEST_MODELS=$CI_TOOLS/models
# llama.cpp's threads wait for each other by spinning, which crawls on a busy machine.
export TOOLSPAN_THREADS=1
