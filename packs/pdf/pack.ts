import type { Tool } from '@modelcontextprotocol/server';
import type { Pack } from '../pack.ts';

const uploads = { type: 'array', format: 'sharelet-pdf-uploads', items: { type: 'string' } };
const oneFile = { ...uploads, title: 'PDF', minItems: 1, maxItems: 1 };
const folder = { type: 'string', format: 'sharelet-output-folder', title: 'Folder for the new PDF', minLength: 1 };

type Properties = NonNullable<Tool['inputSchema']['properties']>;

function pdfTool(name: string, title: string, description: string, inputs: Properties): Tool {
  const properties = { ...inputs, output_folder: folder };
  return {
    name,
    title,
    description,
    // Not read-only, since each writes a new file; none replaces one.
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    inputSchema: { type: 'object', properties, required: Object.keys(properties), additionalProperties: false },
  };
}

export const pdfPack: Pack = {
  name: 'pdf',
  tools: [
    pdfTool('merge', 'Merge PDFs', 'Joins several PDFs into one, in the order you put them.', {
      files: { ...uploads, title: 'PDFs', minItems: 2, maxItems: 50 },
    }),
    pdfTool('extract_pages', 'Extract or reorder pages', 'Makes a new PDF from the pages you choose, in your order.', {
      files: oneFile,
      pages: {
        type: 'string',
        title: 'Pages',
        description: 'For example 1-3, 7, 10- (to the end) or 5-1 (backwards).',
        minLength: 1,
        maxLength: 10_000,
      },
    }),
    pdfTool('compress', 'Compress a PDF', 'Makes a PDF smaller without changing how any page looks.', {
      files: oneFile,
    }),
  ],
};
