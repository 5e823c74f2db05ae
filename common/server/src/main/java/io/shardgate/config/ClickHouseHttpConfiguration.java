package io.shardgate.config;

import com.google.common.base.Suppliers;
import io.shardgate.http.ClickHouseServlet;
import io.shardgate.http.RequestTracking;
import io.shardgate.http.StatementRunner;
import jakarta.servlet.MultipartConfigElement;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.filter.RequestContextFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Serves ClickHouse's HTTP interface beside Spring MVC, behind the same filters. */
@Configuration(proxyBeanMethods = false)
class ClickHouseHttpConfiguration {
    /** Tomcat needs the servlet before the rest of the process exists. */
    @Bean
    ServletRegistrationBean<ClickHouseServlet> clickHouseServlet(
            ObjectProvider<StatementRunner> runner,
            ObjectProvider<RequestTracking> tracking,
            ObjectProvider<MultipartConfigElement> forms,
            @Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
        ServletRegistrationBean<ClickHouseServlet> registration = new ServletRegistrationBean<>(
                new ClickHouseServlet(
                        Suppliers.memoize(runner::getObject), Suppliers.memoize(tracking::getObject), errors),
                ClickHouseServlet.ROOT,
                ClickHouseServlet.PING);
        forms.ifAvailable(registration::setMultipartConfig);
        return registration;
    }

    /** Nothing outside Spring MVC looks for the request in a thread-local, and every insert would pay for it. */
    @Bean
    FilterRegistrationBean<RequestContextFilter> noRequestContext() {
        FilterRegistrationBean<RequestContextFilter> registration =
                new FilterRegistrationBean<>(new RequestContextFilter());
        registration.setEnabled(false);
        return registration;
    }
}
