/** Bounds on a relay's peers. `docs/relay.md` lists them for operators. */
export const relayLimits = {
  hosts: 10_000,
  /** For a request's headers to arrive. */
  headerSeconds: 10,
  /** For a host to prove its key, or to give its address. */
  answerSeconds: 10,
  answerBytes: 4096,
  /** Open connections of one visitor. Hosts that have joined, and the configured proxy, do not count. */
  connectionsPerVisitor: 1024,
  /** Hosts at one address that have yet to prove their key. */
  joiningPerVisitor: 128,

  carriedPerHost: 1024,
  /** One visitor's part of that, so that no link holder can crowd out a host's other guests. */
  carriedPerVisitor: 256,
  bodyBytes: 256 * 1024 * 1024,
  /** For a guest who has stopped sending, or stopped reading. */
  stallSeconds: 30,
  /** How long the rest of a refused body is read and dropped, so that its sender gets to see the refusal. */
  lingerSeconds: 5,
};

export type RelayLimits = typeof relayLimits;
