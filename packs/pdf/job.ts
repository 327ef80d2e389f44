import { GuestError } from '../refusal.ts';

export const maxPages = 10_000;

export interface Job {
  action: 'merge' | 'extract_pages' | 'compress';
  files: string[];
  pages?: string;
}

export interface Caps {
  seconds: number;
  /** Of the whole process, so that buffers outside the JavaScript heap count. */
  memoryBytes: number;
}

export interface Outcome {
  bytes: Uint8Array;
  pages: number;
}

/** From the job's process to the server. Any but `fraction` is its last. */
export type JobMessage = { fraction: number } | { outcome: Outcome } | { problem: Problem; detail: string };

/** Takes the share of the work that is done, from 0 to 1. */
export type Report = (fraction: number) => void;

const problems = {
  invalid_pdf: 'A file is damaged or is not a PDF. Save or export it again, then upload the new copy.',
  encrypted_pdf: 'A PDF is protected by a password or by restrictions. Upload a copy without protection.',
  interactive_pdf: 'A PDF has form fields, which this tool would break. Print it to a new PDF and upload that.',
  signed_pdf: 'A PDF is digitally signed, and any change would make the signature invalid. Upload an unsigned copy.',
  page_selection:
    'The page selection is unclear. Write pages and ranges with commas between them, such as 1-3, 7, 10-.',
  page_out_of_range: 'The selection names a page that the PDF does not have. Pages are counted from 1.',
  too_many_pages: `That is more than ${maxPages.toLocaleString('en')} pages. Use fewer pages at a time.`,
  processing_limit: 'These files need more time or memory than this tool allows. Try smaller files.',
};

export type Problem = keyof typeof problems;

export function isProblem(name: unknown): name is Problem {
  return typeof name === 'string' && Object.hasOwn(problems, name);
}

export class PdfError extends GuestError {
  constructor(
    override readonly reason: Problem,
    detail?: string,
  ) {
    super(reason, problems[reason], detail);
  }
}
