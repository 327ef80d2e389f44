const PREFIX = 'agent ';

/** The scope of a folder's loan to an agent that has only the `dry_run_*` tools. */
export function loanScopeOf(agentId: string): string {
  return PREFIX + agentId;
}

/**
 * A loan gives its agent a folder that it could not reach otherwise, so beginning one loosens and ending it tightens.
 * Any other dry run holds back an agent that has a shell, and there it is the other way round.
 */
export function isLoan({ scope }: { scope?: string }): boolean {
  return scope?.startsWith(PREFIX) === true;
}
