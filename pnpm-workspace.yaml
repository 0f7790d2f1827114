packages:
  - packages/*
  - apps/*
  - bench
  - examples

# `pnpm start` and `pnpm test` install what is missing, so each is the whole set-up.
verifyDepsBeforeRun: install
updateNotifier: false

catalog:
  typescript: ~6.0.3
  zod: ^4.6.7
