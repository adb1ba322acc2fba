import fc from 'fast-check';
import { cleanUp } from './processes.js';

fc.configureGlobal({ seed: 3847 });

afterAll(cleanUp);
