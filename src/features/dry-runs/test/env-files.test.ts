import { describe, expect, test } from 'vitest';
import { approve, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { dryRunOf, openStage } from './stage.ts';

const stage = await openStage();
const agent = await enrolAgent(stage.service, 'coder');
const agree = async () => approve(stage.service, await nextRequest(stage.service));

async function lend(script) {
  const folder = await stage.folder(script);
  const api = (method, path, body) => agent.api(method, path, body);
  const call = (name, input) => api('POST', '/calls', { name, arguments: { folder, ...input } });
  await call('dry_run_exec', { command: 'true' });
  await agree();
  const exec = async (command) => {
    const { structuredContent, content } = await call('dry_run_exec', { command });
    return structuredContent?.output ?? content[0].text;
  };
  await exec('true');
  const started = (await stage.service.owner('GET', '/ghost')).find(({ root }) => root === folder);
  return { ...dryRunOf(stage, started), api, exec, tool: async (...given) => JSON.stringify(await call(...given)) };
}

test('.env files are masked in what the owner has shown, and in a folder of them', async () => {
  const shown = await stage.folder(
    'mkdir -p apps/web; echo A_PASS=kingfisher > .env; echo B_PASS=wheatear > apps/web/.env',
  );
  const other = await stage.folder('echo C_PASS=stonechat > .env');
  const run = await lend('mkdir -p .envs/.local; echo D_PASS=redstart > .envs/.local/.postgres');
  await run.call('PUT', '/allowed', { paths: [shown, `${other}/.env`] });
  expect(await run.exec(`cut -d= -f2 '${shown}/.env' '${shown}/apps/web/.env' '${other}/.env' .envs/.local/.p*`)).toBe(
    '«secret:A_PASS»\n«secret:B_PASS»\n«secret:C_PASS»\n«secret:D_PASS»\n',
  );
});

describe("a project's .env, with no secret stored", async () => {
  const run = await lend(`printf 'PORT=3000\\nDB_PASS=swordfish\\nPG_PASSWORD=postgres\\n' > .env
    printf 'SMTP_PASS=hunter2\\r\\n' > .env.local; echo API_KEY=put-a-key-in > .env.example
    mkdir -p apps/web; echo 'REDIS_URL=redis://:tigerlily@cache' > apps/web/.env.production
    echo ADMIN_PASS=marigold | iconv -t UTF-16 > apps/windows.env
    echo 'cat .env; exit 1' > .ghost-run-test`);

  test('is masked in output, and its settings are not', async () => {
    expect(await run.exec('cat .env .env.example; echo postgres')).toBe(
      'PORT=3000\nDB_PASS=«secret:DB_PASS»\nPG_PASSWORD=«secret:PG_PASSWORD»\nAPI_KEY=put-a-key-in\npostgres\n',
    );
    expect(await run.exec('cut -d= -f2 .env.local apps/web/.env*; iconv -f UTF-16 apps/*.env')).toBe(
      '«secret:SMTP_PASS»\r\nredis://:«secret:REDIS_URL»@cache\nADMIN_PASS=«secret:ADMIN_PASS»\n',
    );
  });

  test("is masked in a diff, a verify log and what was blocked, but not in the owner's diff", async () => {
    await run.exec('sed -i s/3000/4000/ .env; . ./.env; touch "$DB_PASS.txt" "/usr/$DB_PASS"');
    await run.call('POST', '/verify', { approve: 'cat .env; exit 1', remember: true });
    const { id } = (await run.byPath())['.env'];
    const diff = await run.tool('dry_run_changes', { path: '.env' });
    const list = await run.tool('dry_run_changes');
    expect(diff).toContain('"+PORT=4000"," DB_PASS=«secret:DB_PASS»"');
    for (const text of ['«secret:DB_PASS».txt', '/usr/«secret:DB_PASS»', 'DB_PASS=«secret:DB_PASS»']) {
      expect(list).toContain(text);
    }
    const routes = ['', `/${run.id}`, `/${run.id}/changes`, `/${run.id}/changes/${id}`];
    const replies = await Promise.all(routes.map((route) => run.api('GET', `/ghost${route}`)));
    const verdict = await run.tool('dry_run_ask', { action: 'verify' });
    expect(JSON.stringify([diff, list, replies, verdict])).not.toContain('swordfish');
    expect(JSON.stringify(await run.call('GET', `/changes/${id}`))).toContain('swordfish');
  });

  test('is followed as it changes on either side', async () => {
    await run.owner('echo SMTP_PASS=nightjar > .env.local; mkdir apps/api; echo JWT_SECRET=wagtail9 > apps/api/.env');
    expect(await run.exec('echo hunter2 nightjar wagtail9')).toBe(
      '«secret:SMTP_PASS» «secret:SMTP_PASS» «secret:JWT_SECRET»\n',
    );
    expect(await run.exec('echo "APP_KEY=$(od -An -N16 -tx8 /dev/urandom | tr -d " ")" | tee -a .env')).toBe(
      'APP_KEY=«secret:APP_KEY»\n',
    );
  });

  test.each(['«secret:DB_PASS»', '\\u00absecret:DB_PASS\\u00bb'])('is not overwritten with %s', async (marker) => {
    expect(await run.exec(`printf 'PORT=5000\\nDB_PASS=${marker}\\n' > .env`)).toContain('would destroy');
    expect(await run.shell('cat .env')).toContain('DB_PASS=swordfish');
  });
});

test("a symlink of the agent's does not make the masking test guesses at another file", async () => {
  await stage.shell('echo DB_PASS=goldcrest > private.env');
  const run = await lend('');
  expect(await run.exec(`ln -s '${stage.home}/private.env' .env; ln -s '${stage.home}' home; echo goldcrest`)).toBe(
    'goldcrest\n',
  );
});

test('a value that only the diff still has is masked after a restart', async () => {
  const run = await lend('echo DB_PASS=swordfish > .env');
  await run.exec('echo PORT=1 > .env');
  await run.owner('echo DB_PASS=nightjar > .env');
  await stage.restart();
  const response = await fetch(
    `${stage.service.origins.console}/agent/ghost/${run.id}/changes/${(await run.changes())[0].id}`,
    {
      headers: { authorization: `Bearer ${agent.key}` },
    },
  );
  expect((await response.json()).hunks[0].lines).toEqual(['-DB_PASS=«secret:DB_PASS»', '+PORT=1']);
});
