const probe = () => import('../../../platform/sandbox/probe.ts');

/** What this computer can confine. It is tried on first need, and again for as long as the answer is no. */
export class SandboxCheck {
  /** With its remedy. Unset until the first check has ended. */
  obstacle: string | undefined;
  #checking: Promise<void> | undefined;
  #overlays: Promise<boolean> | undefined;

  check(): Promise<void> {
    this.#checking ??= probe()
      .then(({ sandboxObstacle }) => sandboxObstacle({ network: true }))
      .then((obstacle) => {
        this.obstacle = obstacle;
        if (obstacle) this.#checking = undefined;
      });
    return this.#checking;
  }

  hasOverlays(): Promise<boolean> {
    this.#overlays ??= probe()
      .then(({ hasOverlays }) => hasOverlays())
      .then((works) => {
        if (!works) this.#overlays = undefined;
        return works;
      });
    return this.#overlays;
  }
}
