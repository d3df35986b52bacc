-- /etc/patroni/onsale.sql. Patroni runs it once, when it makes the cluster.
-- The nodes make their own tables, and need no more than to own the database.
\getenv password ONSALE_DATABASE_PASSWORD
CREATE ROLE onsale LOGIN PASSWORD :'password';
CREATE DATABASE onsale OWNER onsale;
