import { basename } from 'node:path';
import mime from 'mime';
import { z } from 'zod';
import { textResult } from '../../../platform/calls/agent-tool.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { FileData } from '../contract/commands.ts';
import { tabLimits } from '../contract/tabs.ts';
import type { UploadFolders } from '../upload-folders.ts';
import type { Pictures } from './pictures.ts';
import { done, fields, type TabTool, tabTool, targetOf } from './tab-tool.ts';

const { tabId, ref, point } = fields;
const filename = z.string().regex(/^[^/\\]{1,200}$/, 'A file name has no folder in it.');
const shown = z.boolean().default(true);
const base64 = z
  .string()
  .transform((text) => text.replace(/\s/g, ''))
  .pipe(z.base64());
const typeOf = (name: string): string => mime.getType(name) ?? 'application/octet-stream';

export function uploadTools(folders: UploadFolders, pictures: Pictures): TabTool[] {
  return [
    tabTool({
      name: 'file_upload',
      description:
        'Give files to a file input, or drop them on an element. Paths must lie in a folder that the owner has named for uploads.',
      input: z
        .object({
          ...{ tabId, ref },
          paths: z.array(z.string()).max(100).default([]),
          files: z
            .array(z.object({ name: filename, mimeType: z.string().optional(), data: base64.describe('Base64') }))
            .max(100)
            .default([]),
        })
        .refine(({ paths, files }) => paths.length + files.length > 0, 'Give paths or files.'),
      async run({ tabId, ref, paths, files: given }, session) {
        const files: FileData[] = given.map(({ name, mimeType = typeOf(name), data }) => ({ name, mimeType, data }));
        let room = tabLimits.uploadBytes - files.reduce((sum, { data }) => sum + Buffer.byteLength(data, 'base64'), 0);
        for (const path of paths) {
          const bytes = await folders.read(path, room);
          room -= bytes.length;
          files.push({ name: basename(path), mimeType: typeOf(path), data: bytes.toString('base64') });
        }
        return done(await session.ask('upload', { tabId, target: { ref }, files }));
      },
    }),
    tabTool({
      name: 'upload_image',
      description: 'Give one of your recent screenshots to a file input, or drop it on the page.',
      input: z.object({
        tabId,
        imageId: z.string(),
        ref: ref.optional(),
        coordinate: point.optional(),
        filename: filename.optional(),
      }),
      async run(input, session) {
        const picture = pictures.get(session.agent, input.imageId);
        const files = [{ ...picture, name: input.filename ?? picture.name }];
        return done(await session.ask('upload', { tabId: input.tabId, target: targetOf(input), files }));
      },
    }),
    tabTool({
      name: 'gif_creator',
      description:
        'Record your actions in a tab as a GIF. export saves it among the downloads, drops it at a coordinate, or else returns it.',
      input: z.object({
        tabId,
        action: z.enum(['start_recording', 'stop_recording', 'export', 'clear']),
        download: z.boolean().optional(),
        filename: filename.default('recording.gif'),
        options: z.object({ showClickIndicators: shown, showActionLabels: shown, showProgressBar: shown }).prefault({}),
        coordinate: point.optional(),
      }),
      async run({ tabId, action, download, filename, options, coordinate }, session) {
        if (action !== 'export')
          return textResult(`Frames held: ${await session.ask('record', { tabId, step: action })}.`);
        const name = filename.replace(/(\.gif)?$/i, '.gif');
        const data = await session.ask('exportGif', { tabId, saveAs: download ? name : undefined, options });
        const file = { name, mimeType: 'image/gif', data };
        if (coordinate)
          return done(await session.ask('upload', { tabId, target: { point: coordinate }, files: [file] }));
        if (download) return textResult(`Saved among the browser's downloads as ${name}.`);
        if (data.length > tabLimits.uploadBytes / 2)
          throw new Refusal('too_large', 'The GIF is too large to return. Export it with download.');
        return pictures.show(session.agent, file, 'The recording.');
      },
    }),
  ];
}
