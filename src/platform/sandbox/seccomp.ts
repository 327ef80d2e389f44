interface Processor extends Record<'arch' | 'socket' | 'socketpair' | 'seccomp' | 'renameat' | 'renameat2', number> {
  keyrings: number[];
  rename?: number;
}

/** The kernel's numbers for each processor, from `linux/audit.h` and its table of system calls. */
const processors: Record<string, Processor> = {
  x64: {
    ...{ arch: 0xc000003e, socket: 41, socketpair: 53, keyrings: [248, 249, 250] },
    ...{ seccomp: 317, rename: 82, renameat: 264, renameat2: 316 },
  },
  arm64: {
    ...{ arch: 0xc00000b7, socket: 198, socketpair: 199, keyrings: [217, 218, 219] },
    ...{ seccomp: 277, renameat: 38, renameat2: 276 },
  },
};

const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;
const [AF_UNIX, AF_VSOCK, SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 40, 1, 5, 0xf];
const [EPERM, ENOSYS] = [1, 38];
/** Offsets in `struct seccomp_data`. */
const [CALL, ARCH, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const allow: Instruction = [0x06, 0, 0, 0x7fff0000];
const notify: Instruction = [0x06, 0, 0, 0x7fc00000];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x50000 + errno];
const ifIs = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const unlessIs = (value: number, then: Instruction): Instruction[] => [[0x15, 1, 0, value], then];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];

export const hasSeccompFilter: boolean = process.arch in processors;

/**
 * Closes what namespaces leave open: the kernel's keyrings, a virtual machine's socket to its host, and io_uring,
 * which makes sockets unseen. Without overlays the host's socket files are live, so Unix sockets go too.
 */
export function seccompFilter({ unixSockets }: { unixSockets: boolean }): Buffer {
  const { arch, socket, socketpair, keyrings } = processors[process.arch] as Processor;
  const families = unixSockets ? [AF_VSOCK] : [AF_VSOCK, AF_UNIX];
  // One of a pair of datagram sockets can still send to any path.
  const pairs = [
    load(SECOND_ARGUMENT),
    mask(SOCK_TYPE_MASK),
    ...ifIs(SOCK_STREAM, allow),
    ...ifIs(SOCK_SEQPACKET, allow),
  ];
  const program = [
    load(ARCH),
    ...unlessIs(arch, fail(ENOSYS)),
    load(CALL),
    ...ifAtLeast(FIRST_X32_CALL, fail(ENOSYS)),
    ...[IO_URING_SETUP, ...keyrings].flatMap((call) => ifIs(call, fail(ENOSYS))),
    ...ifIs(socket, load(FIRST_ARGUMENT), ...families.flatMap((family) => ifIs(family, fail(EPERM))), allow),
    ...(unixSockets ? [] : ifIs(socketpair, ...pairs, fail(EPERM))),
    allow,
  ];
  return assemble(program);
}

export interface RenameWatch extends Pick<Processor, 'seccomp' | 'renameat' | 'renameat2'> {
  filter: Buffer;
}

/** A filter that holds each rename until its listener answers. It guards nothing, and lies on top of the one that does. */
export function renameWatch(): RenameWatch {
  const { seccomp, rename, renameat, renameat2 } = processors[process.arch] as Processor;
  const filter = assemble([
    load(CALL),
    ...[rename ?? [], renameat, renameat2].flat().flatMap((call) => ifIs(call, notify)),
    allow,
  ]);
  return { filter, seccomp, renameat, renameat2 };
}

function assemble(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, skipIfTrue, skipIfFalse, value], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}
