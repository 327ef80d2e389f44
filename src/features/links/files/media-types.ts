/** Readers look for a PDF's header in this many leading bytes. */
export const HEAD_BYTES = 1024;
const PDF = 'application/pdf';
const UNKNOWN = 'application/octet-stream';

/** The table of types is large, and most links never see a file. */
export async function mediaTypeOf(name: string): Promise<string> {
  const { default: mime } = await import('mime');
  return mime.getType(name) ?? UNKNOWN;
}

/** By its name, except that a PDF is known by its header: phones often save one without an extension. */
export async function mediaTypeOfUpload(name: string, head: Buffer): Promise<string> {
  const named = await mediaTypeOf(name);
  if (named !== PDF && named !== UNKNOWN) return named;
  return head.includes('%PDF-') ? PDF : UNKNOWN;
}

export function isAccepted(accept: string[] | undefined, file: { name: string; mediaType: string }): boolean {
  function fits(kind: string): boolean {
    if (kind === '.pdf') return file.mediaType === PDF;
    if (kind.startsWith('.')) return file.name.toLowerCase().endsWith(kind);
    return kind.endsWith('/*')
      ? kind === '*/*' || file.mediaType.startsWith(kind.slice(0, -1))
      : file.mediaType === kind;
  }
  return !accept || accept.some((kind) => fits(kind.toLowerCase()));
}
