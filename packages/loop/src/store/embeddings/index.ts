export { type Embed, embeddingRanker } from '../../search/embedding-ranker.ts';
export { type LocalRankerOptions, localRanker } from './local-ranker.ts';
