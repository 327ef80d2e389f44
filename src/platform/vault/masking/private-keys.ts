import { createPrivateKey, type JsonWebKey } from 'node:crypto';

const pemBlock = /-----BEGIN ([A-Z ]*PRIVATE KEY)-----([^-]+)-----END \1-----/g;
const PRIVATE_MEMBERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'k'] as const;
const SHORTEST_NUMBER = 16;

export const integerOf = (bytes: Buffer): bigint => BigInt(`0x0${bytes.toString('hex')}`);

function bytesOf(integer: bigint): Buffer {
  const hex = integer.toString(16);
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex');
}

/** The private numbers of the PEM, OpenSSH and JWK keys in a text. Every other form of a key is made of them. */
export function privateNumbersIn(text: string): Buffer[] {
  const blocks = [...text.replace(/\\+[nr]/g, '\n').matchAll(pemBlock)];
  const numbers = [
    ...blocks.flatMap(([, label = '', body = '']) => unlessMalformed(() => pemNumbers(label, body))),
    ...(text.includes('"kty"') ? unlessMalformed(() => jwkSetNumbers(text)) : []),
  ];
  return numbers.map((bytes) => bytesOf(integerOf(bytes))).filter(({ length }) => length >= SHORTEST_NUMBER);
}

/** If a text is one private key and nothing else, the lines that hold a bit of its private numbers. */
export function privateLinesOf(text: string): string[] {
  const [[block, , body = ''] = []] = text.matchAll(pemBlock);
  if (block !== text.trim() || /[^\w+/=\s]/.test(body)) return [];
  const bytes = Buffer.from(body, 'base64');
  const places = privateNumbersIn(text)
    .map((number) => ({ start: bytes.indexOf(number), length: number.length }))
    .filter(({ start }) => start >= 0);
  let end = 0;
  return body.split(/\s+/).filter((line) => {
    const from = end;
    end += (line.length * 3) / 4;
    return places.some(({ start, length }) => start < end && start + length > from);
  });
}

/** A key that is encrypted or damaged is still masked as text. */
function unlessMalformed(read: () => Buffer[]): Buffer[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function pemNumbers(label: string, body: string): Buffer[] {
  const bytes = Buffer.from(body, 'base64');
  if (label.startsWith('OPENSSH')) return openSshNumbers(bytes);
  if (label.startsWith('ENCRYPTED')) return [];
  const key = createPrivateKey(`-----BEGIN ${label}-----\n${bytes.toString('base64')}\n-----END ${label}-----\n`);
  // JWK has no DSA, RSA-PSS or rare curves, so the numbers are read from the one structure that every kind has.
  const [, , inner] = derMembers(key.export({ type: 'pkcs8', format: 'der' }));
  if (!inner) return [];
  if (key.asymmetricKeyType?.startsWith('rsa')) return derMembers(inner).slice(3);
  return key.asymmetricKeyType === 'ec' ? derMembers(inner).slice(1, 2) : derContents(inner);
}

/** The contents of each DER element in a row of them. */
function derContents(bytes: Buffer): Buffer[] {
  const contents: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    const first = bytes.readUInt8(at + 1);
    const lengthBytes = first < 0x80 ? 0 : first - 0x80;
    const start = at + 2 + lengthBytes;
    at = start + (lengthBytes ? bytes.readUIntBE(at + 2, lengthBytes) : first);
    contents.push(bytes.subarray(start, at));
  }
  return contents;
}

const derMembers = (sequence: Buffer): Buffer[] => derContents(sequence).flatMap(derContents);

function jwkSetNumbers(json: string): Buffer[] {
  const numbers: Buffer[] = [];
  JSON.parse(json, (_name, member: JsonWebKey | null) => {
    for (const name of member?.kty ? PRIVATE_MEMBERS : []) numbers.push(Buffer.from(member?.[name] ?? '', 'base64url'));
    return member;
  });
  return numbers;
}

/** Fields that each follow their length. */
function sshFields(bytes: Buffer, count: number): Buffer[] {
  const fields: Buffer[] = [];
  for (let at = 0; fields.length < count && at + 4 <= bytes.length; ) {
    const start = at + 4;
    at = start + bytes.readUInt32BE(at);
    fields.push(bytes.subarray(start, at));
  }
  return fields;
}

/** The layout is in OpenSSH's PROTOCOL.key. */
function openSshNumbers(file: Buffer): Buffer[] {
  const header = 'openssh-key-v1\0\0\0\0\x04none\0\0\0\x04none\0\0\0\0\0\0\0\x01';
  if (file.toString('latin1', 0, header.length) !== header) return [];
  const [, section = Buffer.alloc(0)] = sshFields(file.subarray(header.length), 2);
  const [type, ...fields] = sshFields(section.subarray(8), 7);
  if (String(type) === 'ssh-ed25519') return fields.slice(1, 2).map((pair) => pair.subarray(0, 32));
  if (String(type).startsWith('ecdsa-')) return fields.slice(2, 3);
  if (String(type) === 'ssh-dss') return fields.slice(4, 5);
  if (String(type) !== 'ssh-rsa') return [];
  const [, , d = 0n, , ...primes] = fields.map(integerOf);
  return [...fields.slice(2), ...primes.map((prime) => bytesOf(d % (prime - 1n)))];
}
