/** The most that providers take, once it has grown by a third as base64. */
export const MAX_IMAGE_BYTES = 3_750_000;

export interface Image {
  type: 'image';
  /** Base64. */
  data: string;
  mimeType: string;
}

/** The bytes as an image that a model can look at, if they are one. */
export function imageOf(bytes: Buffer): Image | undefined {
  const start = bytes.toString('latin1', 0, 12);
  const kind =
    (start.startsWith('\x89PNG\r\n') && 'png') ||
    (start.startsWith('\xff\xd8\xff') && 'jpeg') ||
    (/^GIF8[79]a/.test(start) && 'gif') ||
    (/^RIFF.{4}WEBP/s.test(start) && 'webp');
  if (!kind || bytes.length > MAX_IMAGE_BYTES) return undefined;
  return { type: 'image', data: bytes.toString('base64'), mimeType: `image/${kind}` };
}
