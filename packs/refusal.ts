/** A failure that the guest may read. The guest page words `reason` in its reader's language. */
export class GuestError extends Error {
  constructor(
    readonly reason: string,
    message: string,
    /** What the owner sees instead, when there is more to say. */
    readonly detail: string = message,
  ) {
    super(message);
  }
}
