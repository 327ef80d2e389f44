import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { announcedDataFolders } from '../system/data-folders.ts';
import { isInside } from '../system/is-inside.ts';
import { defaultDataDir } from '../system/paths.ts';
import { realHome, realPath, statOf, unlessAbsent } from './paths.ts';

const credentialsInHome = `
  .ssh .gnupg .aws .azure .kube .docker .oci .password-store .pki .mozilla .thunderbird .terraform.d .vault-token
  .netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .git-credentials .env .s3cfg .boto .Xauthority
  .bash_history .zsh_history .python_history .node_repl_history .psql_history .mysql_history .local/share/fish/fish_history
  .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
  .cache/huggingface/token .cache/huggingface/stored_tokens .huggingface .kaggle .cloudflared
  .composer/auth.json .config/composer/auth.json .config/pypoetry/auth.toml .config/stripe .config/netlify .fly/config.yml
  .wrangler/config .config/.wrangler/config .local/share/com.vercel.cli
  .claude .claude.json .codex .gemini .cursor .qwen
  .config/gh .config/hub .config/glab-cli .config/gcloud .config/git/credentials .config/op .config/rclone .config/sops
  .config/doctl .config/containers/auth.json .config/github-copilot .config/Claude
  .config/mozilla .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge
  .dotnet/corefx/cryptography .conda/pkgs/urls.txt .local/share/uv/credentials
  .local/share/keyrings .local/share/kwalletd .local/share/opencode .var/app snap
  Library/Keychains Library/Cookies Library/Containers Library/Mail Library/Messages Library/Safari`
  .trim()
  .split(/\s+/)
  .concat('Library/Application Support', 'Library/Group Containers');

/** Of a Hermes home, only its programs, skills and workspace stay in view. */
const openInHermes = ['hermes-agent', 'node', 'bin', 'tools', 'installs', 'skills', 'workspace'];

const programsAmongCredentials = ['Library/Application Support/fnm', '.claude/local'];

/** The places that a sandbox covers, even inside a folder that it shows. */
export interface Hidden {
  /** They exist, and have no symlink in them. */
  paths: string[];
  /** Folders inside those, which stay in view. */
  except: string[];
}

/** Where the owner's credentials may lie, whether or not they do. */
export function credentialPlaces(): string[] {
  return [...hermesHomes(), ...credentialsInHome.map((path) => join(homedir(), path))].filter(canBeHidden);
}

/** This service's data folder, and those of the user's other services. */
export function dataFolders(dataDir: string): string[] {
  return [dataDir, defaultDataDir(), ...announcedDataFolders()];
}

/**
 * A symlink can lead anywhere, as `.bash_history` often does to `/dev/null`. Covering that would break every program.
 */
export function canBeHidden(path: string): boolean {
  const stats = statOf(path);
  if (!stats) return true;
  const real = realPath(path);
  const isNeeded = [realHome(), '/usr/bin', '/etc', '/tmp', '/var/tmp'].some((needed) => isInside(real, needed));
  const isKernels = /^\/(dev|proc|sys)(\/|$)/.test(real) && !real.startsWith('/dev/shm/');
  return !isNeeded && !isKernels && (stats.isFile() || stats.isDirectory());
}

/** A named profile lies inside the default one. */
function hermesHomes(): string[] {
  const own = process.env.HERMES_HOME ?? '';
  return [join(homedir(), '.hermes'), own, own.replace(/\/profiles\/[^/]+\/?$/, '')].filter(Boolean);
}

/** What commands must not read. Worked out for each mount, as it changes. */
export function hiddenPaths(dataDir: string, more: string[]): Hidden {
  const all = [...new Set(resolved([...dataFolders(dataDir), ...credentialPlaces(), ...more.filter(canBeHidden)]))];
  const open = [
    ...resolved(hermesHomes()).flatMap((home) => openInHermes.map((name) => join(home, name))),
    ...programsAmongCredentials.map((path) => join(realHome(), path)),
  ];
  return {
    paths: all.filter((path) => !all.some((other) => other !== path && isInside(other, path))),
    except: resolved(open).filter((path) => open.includes(path) && !all.some((other) => isInside(path, other))),
  };
}

export function isHidden(path: string, { paths, except }: Hidden): boolean {
  return paths.some((hidden) => isInside(hidden, path)) && !except.some((open) => isInside(open, path));
}

/** The real paths of those that exist. */
export function resolved(paths: string[]): string[] {
  return paths.flatMap((path) => (statOf(path) && unlessAbsent(() => realpathSync.native(path))) ?? []);
}
