const credentialWord =
  /token|secret|passw(or)?d|passphrase|credential|authorization|cookie|bearer|(api|access|private)key|(^|[^a-z])(key|pass|pat|auth)$/i;
/** Such a name says where a credential comes from or goes, and that steers the program. */
const placeWord = /(url|uri|endpoint|host|server|file|path|dir|command|cmd|helper|process|provider|options)s?$/i;

export function namesCredential(name: string): boolean {
  return credentialWord.test(name) && !placeWord.test(name);
}
