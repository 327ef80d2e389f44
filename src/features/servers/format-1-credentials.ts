/**
 * Which values a stored launch identity leaves out. It is frozen: a change would hold every link of the servers that it
 * touches, and a wider rule would let more change without approval. To hide or mask, use `holdsCredential`.
 */
export function isCredentialInFormat1(name: string): boolean {
  return (
    /token|secret|passw(or)?d|passphrase|credential|authorization|cookie|bearer|(api|access|private)key|(^|[^a-z])(key|pass|pat|auth)$/i.test(
      name,
    ) && !/(url|uri|endpoint|host|server|file|path|dir|command|cmd|helper|process|provider|options)s?$/i.test(name)
  );
}
