import { expect, test } from 'vitest';
import { choiceByFlags, withOrigins } from './choice.ts';

test.each([
  ['tools.example.com', 'https://tools.example.com'],
  [' HTTPS://Tools.Example.com:443/\n', 'https://tools.example.com'],
  ['tools.example.com:8443', 'https://tools.example.com:8443'],
  ['bücher.example', 'https://xn--bcher-kva.example'],
  ['http://localhost:9580', 'http://localhost:9580'],
])('%j is the origin %s', (typed, origin) => {
  expect(withOrigins({ via: 'origin', origin: typed })).toEqual({ via: 'origin', origin });
});

test.each([
  ['', 'is not an address'],
  ['two words', 'is not an address'],
  ['http://tools.example.com', 'must start with https://'],
  ['http://localhost.example.com', 'must start with https://'],
  ['https://tools.example.com/s', 'no path'],
  ['https://me:secret@tools.example.com', 'no path or user name'],
])('%j is refused', (url, cause) => {
  expect(() => withOrigins({ via: 'relay', url })).toThrow(cause);
});

test('an own origin wins over a relay, and an empty relay means none', () => {
  expect(choiceByFlags({ publicOrigin: 'a.example', relayUrl: 'b.example' }).choice.via).toBe('origin');
  expect(choiceByFlags({ relayUrl: '' }).choice.via).toBe('tunnel');
  expect(choiceByFlags({})).toBeUndefined();
});
