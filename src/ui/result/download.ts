const extensions: Record<string, string> = {
  plain: 'txt',
  markdown: 'md',
  jpeg: 'jpg',
  mpeg: 'mp3',
  gzip: 'gz',
  'octet-stream': 'bin',
};

/** The last part of a URI, with an extension from the media type if it has none. */
export function fileNameFor(uri: string, mimeType: string): string {
  const last =
    uri
      .split(/[?#]/, 1)
      .join('')
      .split(/[/\\:]/)
      .findLast(Boolean) ?? 'result';
  const name = decoded(last);
  if (/\.[a-z\d]{1,8}$/i.test(name)) return name;
  const subtype = /\/(?:x-)?([a-z\d-]+)(?:\+\w+)?\s*(?:;|$)/.exec(mimeType.toLowerCase())?.[1] ?? 'bin';
  return `${name}.${Object.hasOwn(extensions, subtype) ? extensions[subtype] : subtype}`;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export function saveFile(name: string, content: BlobPart): void {
  // A blob's address belongs to our origin. Under its real type, HTML or SVG could open as one of our pages.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
