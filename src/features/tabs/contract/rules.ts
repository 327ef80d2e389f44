// The rules under which tabs are lent. Each browser keeps and enforces its own.

/** What an agent may do in a lent tab. Each can be switched on or off. */
export const switchNames = [
  'devtools',
  'act',
  'js',
  'navigate',
  'upload',
  'download',
  'scriptWrites',
  'frameTyping',
  'closeShared',
  'passwords',
] as const;
export type Switch = (typeof switchNames)[number];

export const levelNames = ['read', 'standard', 'extended', 'full'] as const;
export type Level = (typeof levelNames)[number];

const standard: Switch[] = ['devtools', 'act', 'js', 'navigate', 'upload', 'download'];
/** The switches that each safety level turns on. */
export const levels: Record<Level, readonly Switch[]> = {
  read: ['devtools'],
  standard,
  extended: [...standard, 'scriptWrites', 'frameTyping', 'closeShared'],
  full: switchNames,
};

/** For how long the owner can allow every site at once. */
export const allowAllSpans = ['off', '1h', '8h', 'session'] as const;
export type AllowAllSpan = (typeof allowAllSpans)[number];
const spanHours = { '1h': 1, '8h': 8 };

/** For how long a site is allowed, shortest first. `session` lasts until the browser restarts. */
export const siteGrants = ['off', 'session', 'always'] as const;
export type SiteGrant = (typeof siteGrants)[number];

/** Bounds on the rules. `docs/tab-rules.md` lists them for users. */
export const ruleLimits = {
  confirmSeconds: 120,
  /** How long a call waits for a site's approval. The question stays open after it. */
  consentSeconds: 45,
  questionSeconds: 10 * 60,
  /** How long an agent may not ask again for a site that was declined. */
  declinedSeconds: 60,
  questionsPerAgent: 5,
  summaryCharacters: 120,
  sites: 5000,
  ownHosts: 200,
  addressCharacters: 2000,
} as const;

export interface TabRules {
  /** The master switch. */
  enabled: boolean;
  /** The switches that are on. */
  switches: Switch[];
  siteMode: 'ask' | 'all';
  /** A time, or until the browser restarts. */
  allowAllUntil: number | 'session';
  sites: Record<string, Exclude<SiteGrant, 'off'>>;
  blockedSites: string[];
  /** Whether Hermes's own web tools obey the blocked sites too. */
  guardsWebTools: boolean;
}

export const defaultRules: TabRules = {
  enabled: true,
  switches: standard,
  siteMode: 'ask',
  allowAllUntil: 0,
  sites: {},
  blockedSites: [],
  guardsWebTools: false,
};

/** A change as it is asked for. Sites and hosts are as typed. */
export interface RulesChange {
  enabled?: boolean;
  level?: Level;
  /** On top of `level`. */
  switches?: Partial<Record<Switch, boolean>>;
  siteMode?: TabRules['siteMode'];
  allowAll?: AllowAllSpan;
  sites?: Record<string, SiteGrant>;
  block?: string[];
  unblock?: string[];
  guardsWebTools?: boolean;
  /** Takes back the loosening that waits. */
  withdraw?: boolean;
}

/** The smallest part of a change. It either loosens or does not. */
export type Step =
  | { kind: 'enabled' | 'guardsWebTools'; on: boolean }
  | { kind: 'switch'; name: Switch; on: boolean }
  | { kind: 'siteMode'; mode: TabRules['siteMode'] }
  | { kind: 'allowAll'; span: AllowAllSpan }
  | { kind: 'site'; site: string; grant: SiteGrant }
  | { kind: 'block'; host: string; on: boolean };

/** The latest loosening that was asked for outside the browser. */
export interface Confirmation {
  id: string;
  steps: Step[];
  state: 'waiting' | 'confirmed' | 'declined' | 'expired' | 'withdrawn';
  /** When the wait ends, or ended. */
  endsAt: number;
}

export interface RulesReport {
  rules: TabRules;
  confirmation?: Confirmation;
}

export interface RulesStatus {
  /** A browser that is away has the rules that it last reported. */
  browsers: ({ id: string; name: string; connected: boolean; chosen: boolean } & Partial<RulesReport>)[];
  /** What agents have named as their own interface. */
  ownHosts: string[];
}

/** The level whose switches are exactly those that are on. */
export function levelOf({ switches }: TabRules): Level | 'custom' {
  const matches = (level: Level): boolean =>
    switchNames.every((name) => levels[level].includes(name) === switches.includes(name));
  return levelNames.find(matches) ?? 'custom';
}

/** Whether a time for which the owner allowed every site is still running. */
export function allowsAllForNow({ allowAllUntil }: TabRules, now: number): boolean {
  return allowAllUntil === 'session' || allowAllUntil > now;
}

/** Whether an agent may act on a site without asking. Blocked sites are checked elsewhere. */
export function allowsSite(rules: TabRules, site: string, now: number): boolean {
  return rules.siteMode === 'all' || allowsAllForNow(rules, now) || site in rules.sites;
}

/** Whether a step lets agents do more than these rules do, and so needs the owner to confirm it. */
export function loosens(step: Step, rules: TabRules): boolean {
  switch (step.kind) {
    case 'enabled':
      return step.on && !rules.enabled;
    case 'guardsWebTools':
      return !step.on && rules.guardsWebTools;
    case 'switch':
      return step.on && !rules.switches.includes(step.name);
    case 'siteMode':
      return step.mode === 'all' && rules.siteMode !== 'all';
    case 'allowAll':
      return step.span !== 'off';
    case 'site':
      return siteGrants.indexOf(step.grant) > siteGrants.indexOf(rules.sites[step.site] ?? 'off');
    case 'block':
      return !step.on && rules.blockedSites.includes(step.host);
  }
}

/** A copy of the rules with the steps applied. */
export function withSteps(rules: TabRules, steps: Step[], now: number): TabRules {
  const next = { ...rules, sites: { ...rules.sites } };
  const switches = new Set(rules.switches);
  const blocked = new Set(rules.blockedSites);
  for (const step of steps) {
    if (step.kind === 'switch') switches[step.on ? 'add' : 'delete'](step.name);
    else if (step.kind === 'siteMode') next.siteMode = step.mode;
    else if (step.kind === 'allowAll') next.allowAllUntil = endOf(step.span, now);
    else if (step.kind === 'block') blocked[step.on ? 'add' : 'delete'](step.host);
    else if (step.kind !== 'site') next[step.kind] = step.on;
    else if (step.grant === 'off') delete next.sites[step.site];
    else next.sites[step.site] = step.grant;
  }
  return { ...next, switches: switchNames.filter((name) => switches.has(name)), blockedSites: [...blocked].sort() };
}

function endOf(span: AllowAllSpan, now: number): TabRules['allowAllUntil'] {
  if (span === 'off') return 0;
  return span === 'session' ? span : now + spanHours[span] * 3_600_000;
}

/** What is left of the rules when the browser restarts. */
export function lastingRules(rules: TabRules): TabRules {
  return {
    ...rules,
    allowAllUntil: rules.allowAllUntil === 'session' ? 0 : rules.allowAllUntil,
    sites: Object.fromEntries(Object.entries(rules.sites).filter(([, grant]) => grant === 'always')),
  };
}
