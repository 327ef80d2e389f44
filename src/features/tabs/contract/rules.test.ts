import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  allowAllSpans,
  allowsSite,
  defaultRules,
  lastingRules,
  levelNames,
  levelOf,
  loosens,
  siteGrants,
  switchNames,
  withSteps,
} from './rules.ts';
import { coveringRule, siteOf, typedHostRule, typedSite, webAddress } from './sites.ts';
import { stepsOf } from './steps.ts';

const HOUR = 3_600_000;
const changed = (change, rules = defaultRules) => withSteps(rules, stepsOf(change), 0);
const covers = (typed, address) => coveringRule(new Set([typedHostRule(typed)]), webAddress(address)) !== undefined;

describe('a blocked site', () => {
  test.each([
    ['bank.example', 'https://BANK.Example/'],
    ['bank.example', 'https://bank.example./'],
    ['bank.example', 'https://bank.example../'],
    ['bank.example', 'http://login.bank.example:8443/'],
    ['bank.example', 'https://other.example@bank.example/'],
    ['bank.example', 'https://ｂａｎｋ。example/'],
    ['bank.example', 'https://b%61nk.example/'],
    ['bank.example', 'blob:https://bank.example/1234'],
    ['bücher.example', 'https://xn--bcher-kva.example/'],
    ['xn--bcher-kva.example', 'https://BU\u0308CHER.example/'],
    ['192.0.2.7', 'http://3221225991/'],
    ['192.0.2.7', 'http://[::ffff:192.0.2.7]/'],
    ['localhost:3000', 'http://127.1:3000/'],
    ['127.0.0.1:3000', 'http://[::1]:3000/'],
    ['[::1]:3000', 'http://app.localhost.:3000/'],
    ['localhost', 'http://0.0.0.0:5173/'],
  ])('%s covers %s', (typed, address) => expect(covers(typed, address)).toBe(true));

  test.each([
    ['bank.example', 'https://notbank.example/'],
    ['bank.example', 'https://bank.example.other.example/'],
    ['bank.example', 'https://bank.example@other.example/bank.example'],
    ['login.bank.example', 'https://bank.example/'],
    ['localhost:3000', 'http://localhost:30001/'],
  ])('%s leaves %s', (typed, address) => expect(covers(typed, address)).toBe(false));

  test.each([
    ' Bank.Example. ',
    '\ufeffbank.example\r\n',
    '\u00a0bank.example\u200b',
    '“bank.example”',
    '*.bank.example',
    '.bank.example',
    'bank.example:8443',
    'HTTPS://www.bank.example/login?next=/#top',
  ])('may be typed as %j', (typed) => expect(typedHostRule(typed)).toBe('bank.example'));

  test.each([
    '',
    '*',
    'two words',
    'a..example',
    'a.example,b.example',
    'me@bank.example',
    'file:///etc',
    'ba*k.example',
  ])('%j is refused by name, with the rest of its change', (typed) =>
    expect(() => stepsOf({ enabled: false, block: [typed] })).toThrow(`"${typed}" is not`),
  );
});

test.each([
  ['Shop.Example./cart', 'https://shop.example'],
  ['https://shop.example:443', 'https://shop.example'],
  ['http://shop.example:8080/', 'http://shop.example:8080'],
  ['localhost:8888', 'http://localhost:8888'],
  ['bücher.example', 'https://xn--bcher-kva.example'],
])('the allowed site %s is %s', (typed, site) => {
  expect(typedSite(typed)).toBe(site);
  expect(siteOf(webAddress(`${site}/page`))).toBe(site);
});

test('a level is its switches, and full also allows all sites', () => {
  expect(levelOf(defaultRules)).toBe('standard');
  expect(levelNames.map((level) => levelOf(changed({ level })))).toEqual(levelNames);
  expect(levelOf(changed({ level: 'read', switches: { act: true } }))).toBe('custom');
  expect(changed({ level: 'read' }, changed({ level: 'full' })).siteMode).toBe('all');
  expect(changed({ level: 'full', siteMode: 'ask' }).siteMode).toBe('ask');
});

test('what is allowed for a time ends', () => {
  const site = 'https://a.example';
  expect([HOUR - 1, HOUR].map((now) => allowsSite(changed({ allowAll: '1h' }), site, now))).toEqual([true, false]);
  const rules = changed({ allowAll: 'session', sites: { [site]: 'session', 'b.example': 'always' } });
  expect(lastingRules(rules)).toEqual({ ...defaultRules, sites: { 'https://b.example': 'always' } });
});

test.each([{ enabled: 'yes' }, { level: 'root' }, { switches: { all: true } }, { blockedSites: [] }])(
  '%j is no change',
  (change) => expect(() => stepsOf(change)).toThrow(expect.objectContaining({ code: 'invalid_request' })),
);

test('without its loosening steps, no change lets the agent do more, now or after a restart', () => {
  const hosts = ['a.example', 'b.example'];
  const anyChange = fc.record(
    {
      enabled: fc.boolean(),
      guardsWebTools: fc.boolean(),
      level: fc.constantFrom(...levelNames),
      switches: fc.dictionary(fc.constantFrom(...switchNames), fc.boolean()),
      siteMode: fc.constantFrom('ask', 'all'),
      allowAll: fc.constantFrom(...allowAllSpans),
      sites: fc.dictionary(fc.constantFrom(...hosts, 'A.example.'), fc.constantFrom(...siteGrants)),
      block: fc.subarray(hosts),
      unblock: fc.subarray(hosts),
    },
    { requiredKeys: [] },
  );
  const abilities = (rules) => [
    ...(rules.enabled ? ['enabled'] : []),
    ...(rules.guardsWebTools ? [] : ['web tools']),
    ...rules.switches,
    ...hosts.filter((host) => !rules.blockedSites.includes(host)),
    ...[0, 2 * HOUR, 9 * HOUR].flatMap((now) =>
      hosts.filter((host) => allowsSite(rules, `https://${host}`, now)).map((host) => `${host} at ${now}`),
    ),
  ];
  fc.assert(
    fc.property(anyChange, anyChange, (first, second) => {
      const before = changed(first);
      const unasked = stepsOf(second).filter((step) => !loosens(step, before));
      const after = withSteps(before, unasked, 0);
      expect(abilities(before)).toEqual(expect.arrayContaining(abilities(after)));
      expect(abilities(lastingRules(before))).toEqual(expect.arrayContaining(abilities(lastingRules(after))));
    }),
    { seed: 9, numRuns: 500 },
  );
});
