import { join } from 'node:path';

/** What to start at login. */
export interface Launch {
  /** Tells this data folder's entry from another's. */
  name: string;
  words: string[];
  /** A login manager's own PATH lacks what MCP servers are started with, such as `npx`. */
  path: string;
}

export interface LoginEntry {
  file: string;
  text: string;
  /** The part of `text` that names the program. */
  command: string;
  /** A symlink to `file` that switches it on. */
  link?: string;
}

/** A user unit, enabled by the same symlink that `systemctl --user enable` makes. */
export function systemdEntry({ name, words, path }: Launch, configHome: string): LoginEntry {
  const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');
  // The colon turns off the expansion of `$`.
  const command = `ExecStart=${words.map((word, index) => quoted(index === 0 ? `:${word}` : word)).join(' ')}`;
  const folder = join(configHome, 'systemd/user');
  return {
    file: join(folder, `${name}.service`),
    link: join(folder, 'default.target.wants', `${name}.service`),
    command,
    text: `[Unit]
Description=Sharelet

[Service]
${command}
Environment=${quoted(`PATH=${path}`)}
Restart=on-abnormal

[Install]
WantedBy=default.target
`,
  };
}

export function launchdEntry({ name, words, path }: Launch, home: string): LoginEntry {
  const string = (text: string): string =>
    `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;
  const command = `<array>${words.map(string).join('')}</array>`;
  return {
    file: join(home, 'Library/LaunchAgents', `${name}.plist`),
    command,
    text: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key>${command}
  <key>EnvironmentVariables</key><dict><key>PATH</key>${string(path)}</dict>
  <key>RunAtLoad</key><true/>
</dict>
</plist>
`,
  };
}

/** A batch file in the Startup folder. No Windows path holds a quote, so only `%` needs escaping. */
export function windowsEntry({ name, words }: Launch, appData: string): LoginEntry {
  const command = words.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
  return {
    file: join(appData, 'Microsoft/Windows/Start Menu/Programs/Startup', `${name}.cmd`),
    command,
    text: `@chcp 65001 >nul\r\n@start "Sharelet" /min ${command}\r\n`,
  };
}
