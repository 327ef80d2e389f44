import { posix } from 'node:path';
import ignore from 'ignore';
import { type RiskReason, riskOfReason } from '../contract/changes.ts';
import type { Difference } from './differences.ts';
import { gitFolderOf } from './git.ts';
import { ancestorsOf, parentOf } from './paths.ts';
import type { TextFacts } from './text-facts.ts';

const MASS_DELETE = 5;
const LARGE_LINES = 300;

/** In gitignore syntax. */
const namesByReason: [RiskReason, string][] = [
  ['git_hooks', '.husky .githooks .pre-commit-config.yaml lefthook.yml'],
  ['git_config', '.gitmodules .gitconfig'],
  ['dry_run_settings', '.ghost-run-test .ghost-runignore'],
  [
    'secret_file',
    `.env .env.* .envrc *.pem *.key *.p12 *.pfx id_rsa* id_ed25519* id_ecdsa* .npmrc .pypirc .netrc credentials
     credentials.json secret.yml secret.yaml secret.json secret.toml secrets.yml secrets.yaml secrets.json secrets.toml`,
  ],
  ['migration', 'migration/ migrations/ alembic/ **/db/migrate/ *.sql'],
  [
    'dependencies',
    `package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb pyproject.toml
     poetry.lock Pipfile Pipfile.lock uv.lock requirements*.txt setup.py setup.cfg Cargo.toml Cargo.lock Gemfile
     Gemfile.lock composer.json composer.lock go.mod go.sum`,
  ],
  [
    'build_config',
    `.github/ .gitlab-ci.yml .circleci/ Jenkinsfile azure-pipelines.yml Dockerfile* docker-compose*.y*ml compose.y*ml
     vercel.json netlify.toml wrangler.* Makefile tsconfig*.json .eslintrc* eslint.config.* plugin.yaml *.tf *.tfvars
     k8s/ helm/ .vscode/ .idea/ .devcontainer/ .gitattributes .gitignore .mcp.json .claude/`,
  ],
];
const nameRules = namesByReason.map(([reason, names]) => ({ reason, names: names.split(/\s+/) }));

/** Judged by its name alone. */
export function isSecretFile(path: string): boolean {
  const rules = nameRules.filter(({ reason }) => reason === 'secret_file');
  return rules.some(({ names }) => ignore({ allowRelativePaths: true }).add(names).ignores(path));
}

export interface Circumstances {
  text?: TextFacts;
  /** Names and modes say little in a generated folder, where packages bring their own keys and programs. */
  isGenerated: boolean;
  isRename: boolean;
  replacesDatabase: boolean;
  deletions: number;
  /** Whether this path is a symlink, in the dry run or else in the real folder. */
  isSymlink(path: string): boolean;
}

/** Returns the judge for one listing, since the matchers remember each path. */
export function riskJudge(): (parts: Difference[], circumstances: Circumstances) => RiskReason {
  const matchers = nameRules.map(({ reason, names }) => ({
    reason,
    matcher: ignore({ allowRelativePaths: true }).add(names),
  }));

  function* reasonsFor(part: Difference, circumstances: Circumstances, isRename: boolean): Generator<RiskReason> {
    const { path, before, after } = part;
    const { text, isGenerated, deletions } = circumstances;
    const gitFolder = gitFolderOf(path);
    if (gitFolder) return yield reasonInGit(part, path.slice(gitFolder.length));
    const gained = (after?.mode ?? 0) & ~(before?.mode ?? 0);
    if (after?.target !== undefined && leadsOutside(path, after.target, circumstances)) yield 'link_outside';
    if (gained & (after?.kind === 'file' ? 0o6002 : 0o002)) yield 'open_permissions';
    if (isGenerated) return;
    for (const { reason, matcher } of matchers) if (matcher.ignores(path)) yield reason;
    if (circumstances.replacesDatabase) yield 'database';
    if (isRename) return;
    if (text?.addsSecret) yield 'secret_content';
    if (after?.kind === 'file' && gained & 0o111 && !(before?.kind === 'file' && (before.mode ?? 0) & 0o111))
      yield 'executable';
    if (!after) yield deletions >= MASS_DELETE ? 'mass_delete' : 'deleted';
    if (before && after && before.mode !== after.mode) yield 'mode';
    if (text && text.lines.added + text.lines.removed >= LARGE_LINES) yield 'large';
  }

  const ranking = Object.keys(riskOfReason) as RiskReason[];
  return (parts, circumstances) => {
    const isRename = circumstances.isRename && parts[0]?.before?.mode === parts[1]?.after?.mode;
    const reasons = new Set(parts.flatMap((part) => [...reasonsFor(part, circumstances, isRename)]));
    return ranking.find((reason) => reasons.has(reason)) ?? 'ordinary';
  };
}

/** Hooks run programs, and so can configuration, which several files and any symlink can bring in. */
function reasonInGit({ before, after }: Difference, inside: string): RiskReason {
  const isBranch = /^\/(logs\/)?refs\//.test(inside);
  if (!isBranch && /\/hooks\/.*(?<!\.sample)$|\/git-rebase-todo$/is.test(inside)) return 'git_hooks';
  const isSetting = !isBranch && /\/(config[^/]*|commondir|gitdir|attributes|alternates)$/i.test(inside);
  const isRedirected = after?.kind === 'symlink' || (inside === '' && (before ?? after)?.kind !== 'folder');
  return isSetting || isRedirected ? 'git_config' : 'git_history';
}

function leadsOutside(path: string, target: string, { isSymlink }: Circumstances): boolean {
  const written = `${parentOf(path) || '.'}/${target}`;
  const end = posix.normalize(written);
  if (target.startsWith('/') || end === '..' || end.startsWith('../') || gitFolderOf(end)) return true;
  // After a symlink, `..` leads elsewhere than it reads.
  return ancestorsOf(written).some(
    (step) => written.startsWith('/..', step.length) && isSymlink(posix.normalize(step)),
  );
}
