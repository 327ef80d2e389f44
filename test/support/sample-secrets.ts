import { createHash } from 'node:crypto';

const letters = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

export function drawn(seed, length, alphabet = letters) {
  const characters = [...alphabet];
  const bytes = createHash('shake256', { outputLength: length }).update(seed).digest();
  return [...bytes].map((byte) => characters[byte % characters.length]).join('');
}

/** Made-up values in the shapes that people bring, the same for the same seed. */
export const secretShapes = {
  token: (seed) => `ghp_${drawn(seed, 36)}`,
  'long key': (seed) => `sk-proj-${drawn(seed, 100, `${letters}-_`)}`,
  'hex key': (seed) => drawn(seed, 32, '0123456789abcdef'),
  'cloud key': (seed) => drawn(seed, 40, `${letters}+/`),
  password: (seed) => drawn(seed, 24, `${letters}!"#$%&'()*<>\\ `).trim(),
  'accented password': (seed) => drawn(seed, 24, `${letters}äöüéñжя密码🔑`),
  'PEM key': (seed) =>
    `-----BEGIN PRIVATE KEY-----\n${drawn(seed, 256, `${letters}+/`).replace(/.{64}/g, '$&\n')}-----END PRIVATE KEY-----\n`,
};

export function sampleSecrets(count) {
  const shapes = Object.values(secretShapes);
  return Array.from({ length: count }, (_, index) => ({
    name: `KEY_${index}`,
    value: shapes[index % shapes.length](`seed ${index}`),
  }));
}
