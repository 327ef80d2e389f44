export const cloudflaredVersion = '2026.10.7';
export const officialDownloads = 'https://github.com/cloudflare/cloudflared/releases/download';

export interface Pin {
  asset: string;
  /** SHA-256 of the program that is run. */
  program: string;
  /** SHA-256 of the `.tgz` around it, where there is one. */
  archive?: string;
}

const windowsAmd64: Pin = {
  asset: 'cloudflared-windows-amd64.exe',
  program: '2493dbc168923bb3e59e5e7716f71deced92992eea9acd6e9d74f84ac7751343',
};

/** By `process.platform` and `process.arch`. */
export const pins: Record<string, Pin> = {
  'linux x64': {
    asset: 'cloudflared-linux-amd64',
    program: '1f99fb518b83dec2ba8d870a7cc991d82a77e6196295a3d2754ba17ab9f91872',
  },
  'linux arm64': {
    asset: 'cloudflared-linux-arm64',
    program: '3df43aedc9ff291d1735b5cb576cb97e0b157488796db2e32b28aecabb445775',
  },
  'linux arm': {
    asset: 'cloudflared-linux-arm',
    program: '74f690f6707182839b63e0465726c7776dd63f0a174390b911d5d71f35cab94e',
  },
  'linux ia32': {
    asset: 'cloudflared-linux-386',
    program: '4823d2f038395617e04e4070601ab45c0c43f31f15ee7586be299e19ef49d46e',
  },
  'darwin arm64': {
    asset: 'cloudflared-darwin-arm64.tgz',
    archive: '3586ccf397e98e5f437e60e7c307ca6ac463e110580503af8bb8e6f9ebf831bd',
    program: '2136431d5eb467bf447d2ee514b713e192719b143aec1d9e09bf7dc290d5bb12',
  },
  'darwin x64': {
    asset: 'cloudflared-darwin-amd64.tgz',
    archive: '02f3edfd87684dd5b705607688e4eb4b323f6e777b81e7b3a85af556aa356848',
    program: '5c55e77da7012cebca19170357e196176c48c9647cc2ead404702fa125ddbd86',
  },
  'win32 x64': windowsAmd64,
  // There is no ARM build for Windows, which emulates this one.
  'win32 arm64': windowsAmd64,
  'win32 ia32': {
    asset: 'cloudflared-windows-386.exe',
    program: '88c6b972b410db0e26745f593510d772c825a13c5a2374819e3f13a05b333082',
  },
};
