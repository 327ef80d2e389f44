import { expect, test } from 'vitest';
import { harmlessGitSettings, withoutAssignedKeys, withoutLogins } from './settings-files.ts';

test.each([
  ['export OPENAI_API_KEY=sk-1', 'export KEPT_OUT=1'],
  ['  GH_TOKEN="a b"; export GH_TOKEN', '  KEPT_OUT=1; export GH_TOKEN'],
  ["# export OLD_SECRET='a\nb' # unused", '# export KEPT_OUT=1 # unused'],
  ['export DB=postgres://app:pass@db/shop', 'export KEPT_OUT=1'],
  ['export A=1 MY_TOKEN=abc', 'export A=1 KEPT_OUT=1'],
  ['[ -n "$PS1" ] && export MY_TOKEN=abc', '[ -n "$PS1" ] && export KEPT_OUT=1'],
  [`alias api='curl -H "Authorization: Bearer abc.def"'`, `alias api='curl -H "Authorization: Bearer KEPT_OUT"'`],
  ["alias db='psql postgres://app:pass@db/shop'", "alias db='psql postgres://db/shop'"],
  ["alias db='mysql -u root -phunter2 shop'", "alias db='mysql -u root -pKEPT_OUT shop'"],
  ["alias box='sshpass -p hunter2 ssh -p 22 box'", "alias box='sshpass -p KEPT_OUT ssh -p 22 box'"],
  ["alias api='curl -u me:hunter2 api.test'", "alias api='curl -u me:KEPT_OUT api.test'"],
  ["alias in='tool login --password hunter2'", "alias in='tool login --password KEPT_OUT'"],
  ['set -gx NPM_TOKEN abc', 'set -gx KEPT_OUT 1'],
])('%s loses its value', (line, cleaned) => {
  expect(withoutAssignedKeys(line, [])).toBe(cleaned);
});

test.each(['export EDITOR=vim', 'key=value', 'export GH_TOKEN=$(gh auth token)', '# KEYS are below', 'ALLOWED_KEY=1'])(
  '%s stays',
  (line) => expect(withoutAssignedKeys(line, ['ALLOWED_KEY'])).toBe(line),
);

test.each([
  ['[global]\nindex-url = https://me:pass@pypi.test/simple\n', '[global]\nindex-url = https://pypi.test/simple\n'],
  ['fund=false\n//npm.test/:_authToken=abc\n', 'fund=false\n'],
  ['[registry]\ntoken = """\nabc\n"""\n[build]\njobs = 2\n', '[registry]\n[build]\njobs = 2\n'],
  [
    'channels:\n  - https://conda.test/t/ab-0123456789abcdef/main\n',
    'channels:\n  - https://conda.test/t/KEPT_OUT/main\n',
  ],
])('settings keep all but the login: %j', (text, cleaned) => {
  expect(withoutLogins(text)).toBe(cleaned);
});

test("git's settings keep who you are, and nothing that logs in or signs", () => {
  const config = `# old: abc
[user]\n\tname = Ada\n\tsigningkey = abc\n[commit]\n\tgpgSign = true\n[github]\n\tuser = abc
[url "https://abc@git.test/"]\n\tinsteadOf = gh:\n[http]\n\textraHeader = X: abc\n[credential]\n\thelper = !echo abc
[remote "origin"]\n\turl = https://me:abc@git.test/a\n`;
  expect(harmlessGitSettings(config)).toBe(
    '[user]\n\tname = Ada\n[commit]\n[remote "origin"]\n\turl = https://git.test/a\n',
  );
});
