import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { fail, run, say, succeeds } from './run.js';

/** Debian's packages, each with a command that succeeds where it, or its like from elsewhere, is installed. */
const PROBES = {
  bubblewrap: ['bwrap', '--version'],
  chromium: [process.env.CHROMIUM ?? 'chromium', '--version'],
  curl: ['curl', '--version'],
  fish: ['fish', '--version'],
  'g++': ['c++', '--version'],
  git: ['git', '--version'],
  iproute2: ['ip', '-V'],
  make: ['make', '--version'],
  nftables: ['nft', '--version'],
  'nginx-light': ['nginx', '-v'],
  openssl: ['openssl', 'version'],
  pandoc: ['pandoc', '--version'],
  'poppler-utils': ['pdftotext', '-v'],
  procps: ['ps', '-A'],
  'python3-venv': ['python3', '-c', 'import ensurepip, venv'],
  qpdf: ['qpdf', '--version'],
  ripgrep: ['rg', '--version'],
  socat: ['socat', '-V'],
  systemd: ['systemd-analyze', '--version'],
  xxd: ['xxd', '-v'],
  zsh: ['zsh', '--version'],
};

/** These have no counterpart on other systems. */
const LINUX_ONLY = ['bubblewrap', 'iproute2', 'nftables', 'socat', 'systemd'];

/** Only a benchmark's peer needs these, and it asks for them by name. */
const FOR_PEERS = ['ripgrep', 'socat'];

/** What the other set-up steps need before they can begin. */
export const TOOLCHAIN = ['g++', 'make', 'python3-venv'];

/** Installs what is missing when root on Debian, and otherwise names it. */
export function installSystemPackages(names = Object.keys(PROBES).filter((name) => !FOR_PEERS.includes(name))) {
  // Debian keeps nginx off an ordinary user's PATH.
  process.env.PATH += `${delimiter}/usr/sbin`;
  const missing = names
    .filter((name) => process.platform === 'linux' || !LINUX_ONLY.includes(name))
    .filter((name) => !succeeds(PROBES[name][0], PROBES[name].slice(1)));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) {
    fail(`Some programs are missing. On Debian, get them with:\n  sudo apt-get install ${missing.join(' ')}`);
  }
  say(`Installing ${missing.join(', ')}…`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], { env });
  run('apt-get', ['install', '-qq', '--no-install-recommends', ...missing], { env });
}
