import type { Asker } from '../../../platform/approvals/contract/approvals.ts';

export interface FromAgent {
  agent: Asker;
}

export interface InTab extends FromAgent {
  tabId: number;
  /** The agent's own words for what it is doing, shown to the owner. */
  summary?: string;
}

export interface TabInfo {
  tabId: number;
  owner: 'user' | 'agent';
  /** Both are left out while the tab shows a site that may not be read. */
  url?: string;
  title?: string;
}

/** CSS pixels from the corner of the viewport. */
export type Point = [x: number, y: number];
export type Region = [left: number, top: number, right: number, bottom: number];
export type Target = { ref: string } | { point: Point };
export type FieldValue = string | number | boolean | string[];

export interface FileData {
  name: string;
  mimeType: string;
  /** Base64. */
  data: string;
}

/** What else an action led to: another page, a new tab, a dialog. */
export interface ActionResult {
  notes: string[];
}

/** Whole, since a cut or a search made before masking could give part of a secret away. */
export interface PageText {
  url: string;
  title: string;
  text: string;
}

export interface LogEntry {
  /** A console level, or a request's method. */
  kind: string;
  /** A message, or a request's address. */
  text: string;
  outcome?: string;
}

export interface GifOptions {
  showClickIndicators: boolean;
  showActionLabels: boolean;
  showProgressBar: boolean;
}

/** What the extension does for agents. The service builds the tools from these. */
export interface Commands {
  list(params: FromAgent): TabInfo[];
  /** Asks the owner whether the agent should move to this browser. */
  offer(params: FromAgent): boolean;
  create(params: FromAgent & { url?: string }): ActionResult & { tabId: number };
  close(params: InTab): void;
  /** `url` may be `back` or `forward`. */
  navigate(params: InTab & { url: string }): ActionResult;
  resize(params: InTab & { width: number; height: number }): void;
  answerDialog(params: InTab & { accept: boolean; promptText?: string }): ActionResult;
  /** One line for each control, landmark and run of text, indented by depth. `textRefs` gives text references too. */
  outline(params: InTab & { ref?: string; textRefs?: boolean }): PageText;
  text(params: InTab & { mainOnly: boolean }): PageText;
  logs(params: InTab & { log: 'console' | 'network'; clear?: boolean }): LogEntry[];
  click(params: InTab & { target: Target; button: 'left' | 'right'; count: number; modifiers?: string }): ActionResult;
  hover(params: InTab & { target: Target }): ActionResult;
  drag(params: InTab & { from: Point; target: Target }): ActionResult;
  scroll(params: InTab & { target?: Target; by: Point }): ActionResult;
  scrollTo(params: InTab & { ref: string }): ActionResult;
  type(params: InTab & { text: string; ref?: string }): ActionResult;
  press(params: InTab & { keys: string[]; ref?: string }): ActionResult;
  fill(params: InTab & { ref: string; value: FieldValue }): ActionResult;
  /** The origin of the frame that holds this password field, once a secret may be filled there. */
  secretSite(params: InTab & { ref: string }): string;
  fillSecret(params: InTab & { ref: string; origin: string; value: string }): ActionResult;
  upload(params: InTab & { target: Target; files: FileData[] }): ActionResult;
  script(params: InTab & { source: string }): ActionResult & { value: string };
  /** A JPEG in base64. */
  screenshot(params: InTab & { scale: number; region?: Region }): { data: string; width: number; height: number };
  /** Returns how many frames are held. */
  record(params: InTab & { step: 'start_recording' | 'stop_recording' | 'clear' }): number;
  /** A GIF in base64, also saved among the browser's downloads if `saveAs` names it. */
  exportGif(params: InTab & { saveAs?: string; options: GifOptions }): string;
}
