/** These count wherever they stand, since names such as `PGPASSWORD` and `accountkey` have no breaks. */
const credential =
  /token|secret|key|auth|credential|passw|passphrase|passcode|pwd|cookie|bearer|webhook|pass\d*\b|\b(pat|pw|dsn|jwt|creds?)\d*\b|\bpin$/;
/** Everyday words and phrases that have one of those inside. */
const lookAlike =
  /tokeni[sz]\w*|\b(max|min|num|page)( (input|output|new|completion))? ?tokens?\b|secretar\w*|author(?!i[sz])|key(board|word|map|code|cloak|chain|ring|space|timeout)|(mon|tur|hoc|hot)key|\b(sort|partition|foreign|cache) key|(by|com|ask)pass|oldpwd/g;
/** Such an ending makes the name a setting about a credential, as in `AUTH_MODE`. */
const setting =
  / (type|mode|method|enabled|disabled|required|count|limit|length|size|ttl|timeout|expiry|scopes?|algorithm|format|prefix)$/;
/** Such an ending says where a credential comes from or goes. */
const place =
  /( |key|token|secret|password|auth)(url|uri|endpoint|host|domain|port|server|sock|file|path|dir|command|cmd|helper|process|provider|option)s?$/;
/** Whoever knows such an address can use it. */
const secretAddress = /(webhook|dsn|secret) ur[il]s?$/;

function wordsOf(name: string): string {
  const spaced = name.replace(/([a-z\d])([A-Z])/g, '$1 $2').replace(/[^a-z\d]+/gi, ' ');
  return spaced.trim().toLowerCase();
}

/** Whether a variable, header, flag or member of this name is a credential, or leads to one as `API_KEY_FILE` does. */
export function mentionsCredential(name: string): boolean {
  const words = wordsOf(name);
  return !setting.test(words) && credential.test(words.replace(lookAlike, ' '));
}

/** Whether the value is the credential itself, and so worth masking wherever it turns up. */
export function holdsCredential(name: string): boolean {
  const words = wordsOf(name);
  return mentionsCredential(name) && (!place.test(words) || secretAddress.test(words));
}
