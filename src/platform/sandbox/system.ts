import { lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { resolved } from './hidden.ts';
import { statOf } from './paths.ts';
import type { Mount } from './policy.ts';

/** Where the system keeps programs and their libraries. A sandbox shows these read-only. */
export const programFolders: string[] =
  `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /opt /nix/store /gnu/store /home/linuxbrew/.linuxbrew
  /var/cache/fontconfig /var/lib/ghostscript /var/lib/texmf /var/lib/libreoffice /var/lib/aspell /var/lib/xml-core
  /var/lib/ca-certificates`.split(/\s+/);

/** What programs need of /etc. The rest describes this computer, and holds the settings of its services. */
const settings = new RegExp(
  `^(${String.raw`alternatives ld\.so\..* ld-musl.* ca-certificates.* crypto-policies pkcs11 gnutls fonts localtime timezone
    locale\..* mime\.types magic.* services protocols gai\.conf os-release lsb-release \w+_version papersize terminfo
    python.* perl php ruby.* java.* \.java R mono dotnet ImageMagick.* ghostscript texmf libreoffice xml sgml
    chromium.* matplotlibrc gitattributes static`
    .split(/\s+/)
    .join('|')})$`,
);
const certificates = `/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ssl/ca-bundle.pem
  /etc/pki/ca-trust /etc/pki/java /etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf`.split(/\s+/);

/** What the kernel provides, made afresh for each sandbox. */
export function kernelFolders(): Mount[] {
  return [
    { kind: 'devices', path: '/dev' },
    { kind: 'processes', path: '/proc' },
    { kind: 'read', path: '/sys' },
    { kind: 'scratch', path: '/run' },
    // NixOS keeps its programs behind this link.
    ...resolved(['/run/current-system']).map(
      (target): Mount => ({ kind: 'symlink', path: '/run/current-system', target }),
    ),
  ];
}

/** The system's programs and libraries, and nobody's files. */
export function systemView(): Mount[] {
  if (process.platform === 'darwin') {
    const personal = resolved(['/Users', '/Volumes', '/private/tmp', '/private/var/tmp', tmpdir(), homedir()]);
    return [{ kind: 'read', path: '/' }, ...personal.map((path): Mount => ({ kind: 'hidden', path, isFolder: true }))];
  }
  const inEtc = readdirSync('/etc').filter((name) => settings.test(name));
  const shown = [...programFolders, ...inEtc.map((name) => join('/etc', name)), ...certificates].filter(statOf);
  // A link to a folder stays one, so that real paths are the same inside.
  const isFolderLink = (path: string): boolean => lstatSync(path).isSymbolicLink() && statSync(path).isDirectory();
  return [
    ...shown.map(
      (path): Mount =>
        isFolderLink(path) ? { kind: 'symlink', path, target: readlinkSync(path) } : { kind: 'read', path },
    ),
    ...kernelFolders(),
    { kind: 'scratch', path: '/tmp' },
    { kind: 'scratch', path: '/var/tmp' },
  ];
}
