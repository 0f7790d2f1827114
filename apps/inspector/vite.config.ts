import { defineConfig } from 'vite';

// The server adds the token to the addresses in index.html alone, so no built file may load another.
export default defineConfig({
  logLevel: 'warn',
  build: { modulePreload: false, reportCompressedSize: false, license: { fileName: 'licenses.md' } },
});
