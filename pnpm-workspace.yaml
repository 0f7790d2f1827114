packages:
  - packages/*
  - apps/*
  - bench
  - examples
  - test/wire-server

# `pnpm start` and `pnpm test` install what is missing, so each is the whole set-up.
verifyDepsBeforeRun: install
updateNotifier: false

# The embedded model runs on the prebuilt CPU and Metal binaries. The other GPU builds weigh hundreds of
# megabytes, and the install script would download and compile llama.cpp.
ignoredOptionalDependencies:
  - "@node-llama-cpp/*-cuda"
  - "@node-llama-cpp/*-cuda-ext"
  - "@node-llama-cpp/*-vulkan"
ignoredBuiltDependencies:
  - "@swc/core"
  - protobufjs
  - esbuild
  - node-llama-cpp

catalog:
  typescript: ~6.0.3
  zod: ^4.6.7
