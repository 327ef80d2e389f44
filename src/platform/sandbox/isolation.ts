/** bubblewrap's arguments for every sandbox, but for the network's. */
export const isolation: string[] = [
  ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  ...['--cap-drop', 'ALL', '--new-session', '--die-with-parent'],
];

/** The start of a command line for a network that leads nowhere, and in which the first process may set routes. */
export const networkNamespace: string[] = [
  ...['bwrap', '--unshare-user', '--unshare-net', '--uid', '0', '--gid', '0', '--cap-add', 'ALL'],
  ...['--die-with-parent', '--dev-bind', '/', '/', '--'],
];
