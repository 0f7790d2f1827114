export { type Embed, embeddingRanker } from './embedding-ranker.ts';
export { type LocalRankerOptions, localRanker } from './local-ranker.ts';
