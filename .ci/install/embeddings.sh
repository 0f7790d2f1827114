# The optional runtime of tool search's embeddings, installed as the docs tell a user to.
export TOOLSPAN_TEST_EMBEDDINGS=$CI_TOOLS/embeddings
[ -e "$TOOLSPAN_TEST_EMBEDDINGS/.ready" ] || {
  npm install --silent --ignore-scripts --prefix "$TOOLSPAN_TEST_EMBEDDINGS" onnxruntime-web@1 @huggingface/tokenizers@0.2 &&
    touch "$TOOLSPAN_TEST_EMBEDDINGS/.ready"
}
