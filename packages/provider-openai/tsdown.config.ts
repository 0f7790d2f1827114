import { library } from '../../tsdown.base.ts';
import { licenseNotices } from '../../tsdown.licenses.ts';

export default library(
  { index: 'src/index.ts' },
  // The SDK becomes one chunk. Loading its many files would take longer than all else before a first request.
  // It is version 6: version 7 needs Node 22, and holds each request's body until a full garbage collection.
  {
    deps: { onlyBundle: ['openai'] },
    outputOptions: { comments: { jsdoc: false } },
    plugins: [licenseNotices()],
  },
);
