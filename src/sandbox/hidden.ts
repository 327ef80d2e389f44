import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { defaultDataDir } from '../core/paths.ts';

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
  .local/share/keyrings .local/share/kwalletd .local/share/opencode .var/app snap
  Library/Keychains Library/Cookies Library/Containers Library/Mail Library/Messages Library/Safari`
  .trim()
  .split(/\s+/)
  .concat('Library/Application Support', 'Library/Group Containers');

/** Of a Hermes home, only its programs, skills and workspace stay in view. */
const openInHermes = ['hermes-agent', 'node', 'bin', 'tools', 'installs', 'skills', 'workspace'];

export interface Hidden {
  /** They exist, and have no symlink in them. */
  paths: string[];
  /** Folders inside those, which stay in view. */
  except: string[];
}

/** Where the owner's credentials may lie, whether or not they do. */
export function credentialPlaces(): string[] {
  return [...hermesHomes(), ...credentialsInHome.map((path) => join(homedir(), path))];
}

/** A named profile lies inside the default one. */
function hermesHomes(): string[] {
  const own = process.env.HERMES_HOME ?? '';
  return [join(homedir(), '.hermes'), own, own.replace(/\/profiles\/[^/]+\/?$/, '')].filter(Boolean);
}

/** What commands must not read. Worked out for each mount, as it changes. */
export function hiddenPaths(dataDir: string, more: string[]): Hidden {
  const all = [...new Set(resolved([dataDir, defaultDataDir(), ...credentialPlaces(), ...more]))];
  const open = [
    ...resolved(hermesHomes()).flatMap((home) => openInHermes.map((name) => join(home, name))),
    // On macOS, fnm keeps its Node.js here.
    ...resolved([homedir()]).map((home) => join(home, 'Library/Application Support/fnm')),
  ];
  return {
    paths: all.filter((path) => !all.some((other) => other !== path && isWithin(path, other))),
    except: resolved(open).filter((path) => open.includes(path) && !all.some((other) => isWithin(other, path))),
  };
}

export function isHidden(path: string, { paths, except }: Hidden): boolean {
  return paths.some((hidden) => isWithin(path, hidden)) && !except.some((open) => isWithin(path, open));
}

/** Whether an absolute path is this folder or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

export function resolved(paths: string[]): string[] {
  return paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
}
