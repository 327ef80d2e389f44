// What a tool's form sends and its result view shows.
import type { Json } from './json.ts';

/**
 * Marks a string in a guest's schema as the id of an uploaded file. Its value is `UploadTerms`.
 * A list of such strings takes several files, in order.
 */
export const uploadKeyword = 'x-sharelet-upload';

export type UploadTerms = {
  /** As for a file input's `accept`: media types or extensions. */
  accept?: string[];
  maxBytes: number;
};

export interface Upload {
  id: string;
  name: string;
  bytes: number;
}

/** A `resource_link` with this scheme is a file of the run: `GET /runs/<run>/files/<rest>`. */
export const runFileScheme = 'sharelet-file:';

/** MCP's content blocks, less whatever would describe the owner's computer. */
export type ContentBlock =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType?: string; text?: string; blob?: string } }
  | { type: 'resource_link'; uri: string; name: string; description?: string; mimeType?: string; size?: number };

/** How the page shows a tool's data: as the weather panel, or its `text` as it is, never read as Markdown or JSON. */
export const presentations = ['weather', 'text'] as const;
export type Presentation = (typeof presentations)[number];

export interface RunResult {
  content: ContentBlock[];
  structuredContent?: Json;
  presentation?: Presentation;
}
