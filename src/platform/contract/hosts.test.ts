import { expect, test } from 'vitest';
import {
  coversEntry,
  coversUrl,
  isLoopback,
  isSecureUrl,
  looksLocal,
  normalHost,
  parseHost,
  splitHost,
} from './hosts.ts';

test.each([
  [' https://API.Example.com/ ', 'api.example.com'],
  ['*.example.com:8443', '*.example.com:8443'],
  ['http://localhost:80', 'localhost:80'],
  ['bücher.example', 'xn--bcher-kva.example'],
  ['[0:0::1]:3000', '[::1]:3000'],
  ['0x7f.1', '127.0.0.1'],
])('%s is the entry %s', (typed, entry) => {
  expect(parseHost(typed)).toBe(entry);
});

test.each([
  ...['', '*', '*.com', '*.com.', '*..com', '*.localhost', '*.[::1]', 'a.*.example', 'a b', 'a,b', 'a\\b'],
  ...['a.example/path', 'me@a.example', 'a.example?x', 'a.example:0', 'a.example:00', 'a.example:65536'],
])('"%s" is refused as a new entry', (typed) => {
  expect(parseHost(typed)).toBeUndefined();
});

test('an entry that was accepted earlier keeps its meaning', () => {
  expect(normalHost('https://*.COM/')).toBe('*.com');
  expect(coversUrl('*.com', new URL('https://example.com'))).toBe(true);
});

test('the colons of an IPv6 address are no port', () => {
  expect(splitHost('[::1]')).toEqual({ name: '[::1]', port: undefined });
  expect(splitHost('[::1]:80')).toEqual({ name: '[::1]', port: 80 });
});

test.each([
  ['a.example', 'https://a.example:443/x', true],
  ['a.example', 'http://a.example', true],
  ['a.example', 'https://a.example:80', false],
  ['a.example', 'https://b.a.example', false],
  ['a.example:80', 'http://a.example', true],
  ['a.example:443', 'http://a.example', false],
  ['a.example:0', 'https://a.example', false],
  ['*.a.example', 'https://c.b.a.example', true],
  ['*.a.example', 'https://a.example', false],
  ['*.a.example', 'https://ba.example', false],
  ['*.a.example', 'https://b.a.example:8443', false],
])('%s covers %s: %s', (entry, address, expected) => {
  expect(coversUrl(entry, new URL(address))).toBe(expected);
});

test('an entry covers a narrower one on the same port', () => {
  const others = ['*.a.example', '*.b.a.example', 'b.a.example', 'b.a.example:8443', 'a.example'];
  expect(others.filter((other) => coversEntry('*.a.example', other))).toEqual(others.slice(0, 3));
  expect(coversEntry('b.a.example', '*.b.a.example')).toBe(false);
});

test.each([
  ...['localhost', 'LOCALHOST:9271', '127.0.0.1', '127.8.0.2:80', '[::1]:80'].map((host) => [host, true, true]),
  ...['app.localhost', 'localhost.', '0.0.0.0', '[::]'].map((host) => [host, false, true]),
  ...['', '127.0.0.1.a.example', 'localhost.a.example', 'notlocalhost', '10.0.0.1'].map((host) => [host, false, false]),
])('"%s" is loopback: %s, and looks local: %s', (host, isCertain, isLikely) => {
  expect([isLoopback(host), looksLocal(host)]).toEqual([isCertain, isLikely]);
});

test('plain HTTP is secure only on this computer', () => {
  const addresses = [
    'https://a.example',
    'http://[::1]:1',
    'http://a.example',
    'http://a.localhost',
    'ftp://localhost',
  ];
  expect(addresses.filter((address) => isSecureUrl(new URL(address)))).toEqual(addresses.slice(0, 2));
});
