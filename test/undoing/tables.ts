async function tables(sql, condition, hasColumn) {
  const all = await sql(`
    SELECT DISTINCT table_name FROM information_schema.columns
    WHERE table_schema = 'agent_mail' AND column_name LIKE '${hasColumn}'`);
  const found = await sql(
    all
      .map(
        ({ table_name: name }) =>
          `SELECT '${name}' AS name WHERE EXISTS (SELECT FROM agent_mail.${name} t WHERE ${condition})`,
      )
      .join(' UNION ALL '),
  );
  return found.map(({ name }) => name).sort();
}

export const tablesWithText = (sql, text) => tables(sql, `t::text ILIKE '%${text}%'`, '%');

export const tablesOfProject = (sql, id) => tables(sql, `project_id = ${id}`, 'project_id');
