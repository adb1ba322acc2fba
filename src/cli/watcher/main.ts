// The background process of one session, whose id it is given. A hook starts it.
import { Actor } from '../session/actor.js';
import { watch } from './watcher.js';

await watch(new Actor(process.argv[2]!));
// A call or a wait may still be open.
process.exit();
