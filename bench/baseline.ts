// The simplest service that could store a send: stock Nest and Express, and one durable INSERT.
import 'reflect-metadata';
import { Body, Controller, HttpCode, Module, Post, ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { IsArray, IsString } from 'class-validator';
import pg from 'pg';

const [port, connectionString] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString });
await pool.query(`
  CREATE TABLE messages (
    id bigserial PRIMARY KEY, project text, sender text, recipients text[], subject text, body text,
    created_at timestamptz DEFAULT now()
  )`);

class Send {
  @IsString() project_path;
  @IsString() sender_name;
  @IsArray() @IsString({ each: true }) to;
  @IsString() subject;
  @IsString() body_md;
}

@Controller('api/mail')
class MailController {
  @Post('send')
  @HttpCode(200)
  async send(@Body(new ValidationPipe({ expectedType: Send })) mail) {
    const { rows } = await pool.query({
      name: 'send',
      text: 'INSERT INTO messages (project, sender, recipients, subject, body) VALUES ($1, $2, $3, $4, $5) RETURNING id, created_at',
      values: [mail.project_path, mail.sender_name, mail.to, mail.subject, mail.body_md],
    });
    return { message: { ...mail, ...rows[0] } };
  }
}

@Module({ controllers: [MailController] })
class BaselineModule {}

await (await NestFactory.create(BaselineModule, { logger: false })).listen(port, '127.0.0.1');
console.log('listening');
