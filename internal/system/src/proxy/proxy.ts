export { decodedBody, headersOf, proxiedFetch, REDIRECTS } from './proxied-fetch.ts';
export { proxiedRequest } from './proxied-request.ts';
export { proxyFor } from './proxy-for.ts';
