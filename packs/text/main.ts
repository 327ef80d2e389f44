import { servePack, structured } from '../serve.ts';
import { type CleanupInput, cleanUp } from './cleanup.ts';
import { textPack } from './pack.ts';
import { inWords, type ReadingInput, readingTime } from './reading-time.ts';

servePack(textPack, {
  text_cleanup: (input: CleanupInput) => ({
    ...structured(cleanUp(input)),
    _meta: { 'sharelet/presentation': 'text' },
  }),
  reading_time(input: ReadingInput) {
    const estimate = readingTime(input);
    const result = structured(estimate);
    return { ...result, content: [{ type: 'text', text: inWords(estimate.seconds) }, ...result.content] };
  },
});
