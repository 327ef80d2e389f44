import { renameWatch } from '../../../../platform/sandbox/seccomp.ts';

/** A path as a system call names it. */
export interface CallPath {
  /** The descriptor that a relative path starts from, or nothing for the working folder. */
  folder?: number;
  /** Where the text is, in the caller's memory. */
  address: bigint;
}

export interface HeldRename {
  thread: number;
  from: CallPath;
  to: CallPath;
  isExchange: boolean;
  /** Lets the caller's own system call go on. */
  release(): void;
}

/** The calls of Linux's that Node has no function for. */
export interface Kernel {
  /** Covers this process and all that it starts. Throws where it cannot, as when another program holds them already. */
  holdRenames(onRename: (rename: HeldRename) => void): void;
  /** Orphans become this process's children, and it must reap them. */
  adoptOrphans(): void;
  reap(pid: number): void;
}

const [SET_MODE_FILTER, NEW_LISTENER, WAIT_KILLABLE] = [1, 8, 32];
const [RECEIVE, SEND, CONTINUE] = [0xc0502100, 0xc0182101, 1];
const [AT_FDCWD, RENAME_EXCHANGE, PR_SET_CHILD_SUBREAPER, WNOHANG] = [-100, 2, 36, 1];
/** The sizes of `struct seccomp_notif` and of its answer, and offsets in them. */
const [NOTICE_BYTES, ANSWER_BYTES, THREAD, CALL, ARGUMENTS, ANSWER_FLAGS] = [80, 24, 8, 16, 32, 20];

/** Loads the system calls that Node lacks. Throws if the package koffi is missing. */
export async function openKernel(): Promise<Kernel> {
  const { default: koffi } = await import('koffi');
  const libc = koffi.load(null);
  const filterType = koffi.struct({ length: 'unsigned short', code: 'void *' });
  const syscall = libc.func('syscall', 'long', ['long', 'long', 'long', koffi.pointer(filterType)]);
  const ioctl = libc.func('int ioctl(int, unsigned long, void *)');
  const prctl = libc.func('int prctl(int, long, long, long, long)');
  const waitpid = libc.func('int waitpid(int, void *, int)');
  const { filter, seccomp, renameat, renameat2 } = renameWatch();

  function receive(listener: number): HeldRename | undefined {
    const notice = Buffer.alloc(NOTICE_BYTES);
    // It fails if the caller has been killed meanwhile.
    if (ioctl(listener, RECEIVE, notice) !== 0) return undefined;
    const call = notice.readInt32LE(CALL);
    const hasFolders = call === renameat || call === renameat2;
    const numberAt = (index: number): number => notice.readInt32LE(ARGUMENTS + index * 8);
    const pathAt = (end: number): CallPath => ({
      folder: hasFolders && numberAt(end * 2) !== AT_FDCWD ? numberAt(end * 2) : undefined,
      address: notice.readBigUInt64LE(ARGUMENTS + (hasFolders ? end * 2 + 1 : end) * 8),
    });
    return {
      thread: notice.readUInt32LE(THREAD),
      from: pathAt(0),
      to: pathAt(1),
      isExchange: call === renameat2 && (numberAt(4) & RENAME_EXCHANGE) !== 0,
      release() {
        const answer = Buffer.alloc(ANSWER_BYTES);
        notice.copy(answer, 0, 0, THREAD);
        answer.writeUInt32LE(CONTINUE, ANSWER_FLAGS);
        ioctl(listener, SEND, answer);
      },
    };
  }

  return {
    holdRenames(onRename) {
      const listen = (flags: number): number =>
        Number(syscall(seccomp, SET_MODE_FILTER, flags, { length: filter.length / 8, code: filter }));
      // Since Linux 5.19, a signal need not interrupt a caller that waits.
      let listener = listen(NEW_LISTENER | WAIT_KILLABLE);
      if (listener < 0) listener = listen(NEW_LISTENER);
      if (listener < 0) throw new Error(`seccomp failed with error ${koffi.errno()}`);
      const watch = koffi.node.poll(listener, { readable: true }, () => {
        const rename = receive(listener);
        // Koffi calls this from outside Node's queues, where a promise would not go on.
        if (rename) setImmediate(onRename, rename);
      });
      // It also ends a watch to which nothing refers.
      process.once('exit', () => watch.close());
    },
    adoptOrphans: () => void prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
    reap: (pid) => void waitpid(pid, null, WNOHANG),
  };
}
